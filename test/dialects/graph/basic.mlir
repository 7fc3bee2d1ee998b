// RUN: precast-opt %s | precast-opt | FileCheck %s

!u8 = !quant.uniform<u8:f32, 0.5:3>
!i8 = !quant.uniform<i8:f32:1, {0.25, 0.125}>

// CHECK-LABEL: @spatial
// CHECK: graph.conv {{.*}}groups = 2{{.*}} -> tensor<1x4x4x6xf32>
// CHECK: graph.max_pool {{.*}}ceil_mode{{.*}} -> tensor<1x2x2x6xf32>
func.func @spatial(%x: tensor<1x8x8x4xf32>, %w: tensor<3x3x2x6xf32>) {
  %0 = graph.conv %x, %w {groups = 2, strides = array<i64: 2, 2>,
      dilations = array<i64: 1, 1>, pads_before = array<i64: 1, 1>,
      pads_after = array<i64: 1, 1>}
      : (tensor<1x8x8x4xf32>, tensor<3x3x2x6xf32>) -> tensor<1x4x4x6xf32>
  %1 = graph.max_pool %0 {ceil_mode, size = array<i64: 3, 3>,
      strides = array<i64: 2, 2>, dilations = array<i64: 1, 1>,
      pads_before = array<i64: 0, 0>, pads_after = array<i64: 0, 0>}
      : (tensor<1x4x4x6xf32>) -> tensor<1x2x2x6xf32>
  return
}

// CHECK-LABEL: @quantized
// CHECK: graph.constant dense<1> : tensor<3x2xi8> as tensor<3x2x!quant.uniform<i8:f32:1
func.func @quantized(%x: tensor<1x3xf32>) {
  %w = graph.constant dense<1> : tensor<3x2xi8> as tensor<3x2x!i8>
  %0 = graph.quantize %x : (tensor<1x3xf32>) -> tensor<1x3x!u8>
  %1 = graph.matmul %0, %w : (tensor<1x3x!u8>, tensor<3x2x!i8>) -> tensor<1x2x!u8>
  %2 = graph.dequantize %1 : (tensor<1x2x!u8>) -> tensor<1x2xf32>
  return
}

// CHECK-LABEL: @deferred
// CHECK: #graph.deferred<"transpose" [dense<1.0{{.*}}> : tensor<2x3xf32>], ints = array<i64: 1, 0>
func.func @deferred() {
  %0 = graph.constant #graph.deferred<"transpose" [dense<1.0> : tensor<2x3xf32>],
      ints = array<i64: 1, 0>, floats = array<f32>,
      (tensor<2x3xf32>) -> tensor<3x2xf32>>
  return
}

program.delegate @npu "qnn" dense<0> : tensor<4xi8>

// CHECK-LABEL: @structure
// CHECK: graph.partition "cpu" -> tensor<4xf32> {
// CHECK: graph.dispatch @npu[2](%{{.*}}) workspace 128
func.func @structure(%x: tensor<4xf32>) {
  %0 = graph.partition "cpu" -> tensor<4xf32> {
    %1 = graph.tanh %x : (tensor<4xf32>) -> tensor<4xf32>
    graph.yield %1 : tensor<4xf32>
  }
  %2 = graph.dispatch @npu[2](%0) workspace 128 : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @control_flow
// CHECK: graph.if %{{.*}} : tensor<i1> -> tensor<f32> {
// CHECK: } else {
// CHECK: graph.while %{{.*}}, %{{.*}} : (tensor<i1>, tensor<f32>) -> (tensor<i1>, tensor<f32>)
func.func @control_flow(%go: tensor<i1>, %x: tensor<f32>) {
  %0 = graph.if %go : tensor<i1> -> tensor<f32> {
    %t = graph.tanh %x : (tensor<f32>) -> tensor<f32>
    graph.yield %t : tensor<f32>
  } else {
    graph.yield %x : tensor<f32>
  }
  %1:2 = graph.while %go, %0 : (tensor<i1>, tensor<f32>) -> (tensor<i1>, tensor<f32>) {
  ^step(%again: tensor<i1>, %value: tensor<f32>):
    %twice = graph.add %value, %value : (tensor<f32>, tensor<f32>) -> tensor<f32>
    %small = graph.compare less %twice, %x : (tensor<f32>, tensor<f32>) -> tensor<i1>
    graph.yield %small, %twice : tensor<i1>, tensor<f32>
  }
  return
}
