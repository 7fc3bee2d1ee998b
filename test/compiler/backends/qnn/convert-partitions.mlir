// RUN: precast-opt %s --qnn-convert-partitions --split-input-file --verify-diagnostics | FileCheck %s

!q = !quant.uniform<u8:f32, 0.5>
!weights = tensor<3x2x!quant.uniform<i8:f32:1, {0.5, 0.25}>>

// Weights become [out, in], their scales follow, and their data stays outside.
// CHECK-LABEL: qnn.graph @qnn0({{.*}} attributes {soc = "SM8550"}
// CHECK: %[[STATIC:.*]] = qnn.static : tensor<2x3x!quant.uniform<i8:f32:0, {5.000000e-01,2.500000e-01}>>
// CHECK: qnn.FullyConnected %arg0, %[[STATIC]]
// CHECK: func.func @fully_connected
// CHECK-NEXT: %[[DATA:.*]] = graph.constant dense<{{\[}}[1, 3, 5], [2, 4, 6]]>
// CHECK-NEXT: graph.dispatch @qnn0[0](%arg0, %[[DATA]])
module attributes {graph.backends = [#graph.backend<"qnn", "SM8550">]} {
  func.func @fully_connected(%x: tensor<1x3x!q>) -> tensor<1x2x!q> {
    %w = graph.constant dense<[[1, 2], [3, 4], [5, 6]]> : tensor<3x2xi8> as !weights
    %y = graph.partition "qnn" -> tensor<1x2x!q> {
      %0 = graph.matmul %x, %w : (tensor<1x3x!q>, !weights) -> tensor<1x2x!q>
      graph.yield %0 : tensor<1x2x!q>
    }
    return %y : tensor<1x2x!q>
  }
}

// -----

// CHECK-LABEL: qnn.graph @qnn0
// CHECK: qnn.DepthWiseConv2d {{.*}} pad_amount = dense<{{\[}}[1, 3], [2, 4]]>
// CHECK: qnn.Relu %
// CHECK: qnn.PoolMax2d {{.*}} pad_amount = dense<{{\[}}[0, 1], [0, 1]]>{{.*}}<FLOOR>
// CHECK: qnn.StridedSlice {{.*}} dense<{{\[}}[0, 1, 1], [2, -1, -1], [1, 4, 2], [1, 2, 1]]>
func.func @parameters(%x: tensor<1x5x5x2xf32>) -> tensor<1x3x2x1xf32> {
  %w = graph.constant dense<1.0> : tensor<5x5x1x2xf32>
  %y = graph.partition "qnn" -> tensor<1x3x2x1xf32> {
    %0 = graph.conv %x, %w {groups = 2, strides = array<i64: 1, 1>, dilations = array<i64: 1, 1>, pads_before = array<i64: 1, 2>, pads_after = array<i64: 3, 4>}
        : (tensor<1x5x5x2xf32>, tensor<5x5x1x2xf32>) -> tensor<1x5x7x2xf32>
    %1 = graph.clamp %0 {min = 0.0 : f32, max = 0x7F800000 : f32} : (tensor<1x5x7x2xf32>) -> tensor<1x5x7x2xf32>
    %2 = graph.max_pool %1 {size = array<i64: 2, 2>, strides = array<i64: 2, 2>, dilations = array<i64: 1, 1>, pads_before = array<i64: 0, 0>, pads_after = array<i64: 1, 1>}
        : (tensor<1x5x7x2xf32>) -> tensor<1x3x4x2xf32>
    %3 = graph.slice %2 {starts = array<i64: 0, 2, 1, 1>, steps = array<i64: 1, -1, 2, 9999999999>} : (tensor<1x3x4x2xf32>) -> tensor<1x3x2x1xf32>
    graph.yield %3 : tensor<1x3x2x1xf32>
  }
  return %y : tensor<1x3x2x1xf32>
}

// -----

func.func @unsupported(%x: tensor<2xf32>) -> tensor<2xf64> {
  %y = graph.partition "qnn" -> tensor<2xf64> {
    // expected-error @+1 {{cannot be in a qnn partition}}
    %0 = graph.cast %x : (tensor<2xf32>) -> tensor<2xf64>
    graph.yield %0 : tensor<2xf64>
  }
  return %y : tensor<2xf64>
}
