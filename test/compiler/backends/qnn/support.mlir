// RUN: precast-opt %s --precast-place --split-input-file --verify-diagnostics | FileCheck %s

!q = tensor<2x!quant.uniform<u8:f32, 0.5>>

module attributes {graph.backends = [#graph.backend<"qnn", "">]} {
  // CHECK-LABEL: @reasons
  func.func @reasons(%x: tensor<2x2xf32>, %q: !q, %i: tensor<2xi64>, %deep: tensor<1x1x1x1x1x2xf32>, %image: tensor<1x4x4x1xf32>, %none: tensor<0xf32>) {
    // CHECK: graph.placement = "qnn"
    %0 = graph.softmax %x {axis = 1} : (tensor<2x2xf32>) -> tensor<2x2xf32>
    // CHECK: takes only the last axis, 1, found axis 0
    %1 = graph.softmax %x {axis = 0} : (tensor<2x2xf32>) -> tensor<2x2xf32>
    // CHECK: the indices must be int32
    %2 = graph.gather %x, %i {axis = 0} : (tensor<2x2xf32>, tensor<2xi64>) -> tensor<2x2xf32>
    // CHECK: ElementWiseAdd takes no int64
    %3 = graph.add %i, %i : (tensor<2xi64>, tensor<2xi64>) -> tensor<2xi64>
    // CHECK: Reshape needs a rank of at most 5
    %4 = graph.reshape %deep : (tensor<1x1x1x1x1x2xf32>) -> tensor<2xf32>
    // CHECK: fixes the result's scale at 1/256
    %5 = graph.sigmoid %q : (!q) -> !q
    // CHECK: pools have no dilation
    %6 = graph.max_pool %image {size = array<i64: 2, 2>, strides = array<i64: 1, 1>, dilations = array<i64: 2, 2>, pads_before = array<i64: 0, 0>, pads_after = array<i64: 0, 0>}
        : (tensor<1x4x4x1xf32>) -> tensor<1x2x2x1xf32>
    // CHECK: must be constants
    %7 = graph.matmul %x, %x, %4 : (tensor<2x2xf32>, tensor<2x2xf32>, tensor<2xf32>) -> tensor<2x2xf32>
    // CHECK: needs extents from 1
    %8 = graph.tanh %none : (tensor<0xf32>) -> tensor<0xf32>
    // CHECK: has no such op
    %9 = graph.rem %x, %x : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
    return
  }
}

// -----

!q = tensor<2x2x!quant.uniform<u16:f32, 0.5>>
!s = tensor<2x2x!quant.uniform<i16:f32, 0.5>>

// An op must suit every SoC of the list.
// CHECK-LABEL: @oldest_soc
// CHECK: graph.tanh {{.*}}SM8350 (HTP V68) runs only quantized ops; see --quantize
// CHECK: graph.add {{.*}}graph.placement = "qnn"
// CHECK: graph.matmul {{.*}} takes no 16-bit weights
module attributes {graph.backends = [#graph.backend<"qnn", "SM8650,SM8350">]} {
  func.func @oldest_soc(%x: tensor<2xf32>, %q: !q, %s: !s) {
    %0 = graph.tanh %x : (tensor<2xf32>) -> tensor<2xf32>
    %1 = graph.add %q, %q : (!q, !q) -> !q
    %2 = graph.matmul %q, %s : (!q, !s) -> !q
    return
  }
}

// -----

// expected-error @unknown {{unknown SoC "SM1"; there are: SM8350, SM8450, SM8550, SM8650, SM8750, SM8850}}
module attributes {graph.backends = [#graph.backend<"qnn", "SM1">]} {
}
