// RUN: precast-opt %s --canonicalize | FileCheck %s

!t = tensor<2x3xf32>
!q = tensor<2x3x!quant.uniform<u8:f32, 0.02>>

// CHECK-LABEL: @small_constants_fold_at_once
// CHECK-NEXT: graph.constant dense<[5, 3, 1]>
func.func @small_constants_fold_at_once() -> tensor<3xi64> {
  %x = graph.constant dense<[1, 2, 3, 4, 5]> : tensor<5xi64>
  %i = graph.constant dense<[-1, -3, 0]> : tensor<3xi64>
  %0 = graph.gather %x, %i {axis = 0} : (tensor<5xi64>, tensor<3xi64>) -> tensor<3xi64>
  return %0 : tensor<3xi64>
}

// CHECK-LABEL: @large_constants_are_deferred
// CHECK-NEXT: graph.constant #graph.deferred<"sqrt" [dense<4.0
func.func @large_constants_are_deferred() -> tensor<100x100xf32> {
  %x = graph.constant dense<4.0> : tensor<100x100xf32>
  %0 = graph.sqrt %x : (tensor<100x100xf32>) -> tensor<100x100xf32>
  return %0 : tensor<100x100xf32>
}

// CHECK-LABEL: @quantized_constants_stay_small
// CHECK-NEXT: graph.constant dense<50> : tensor<2x3xui8>
// CHECK-NEXT: graph.dequantize
func.func @quantized_constants_stay_small() -> !t {
  %x = graph.constant dense<1.0> : !t
  %0 = graph.quantize %x : (!t) -> !q
  %1 = graph.dequantize %0 : (!q) -> !t
  return %1 : !t
}

// CHECK-LABEL: @transposes_cancel
// CHECK-NEXT: return %arg0
func.func @transposes_cancel(%x: !t) -> !t {
  %0 = graph.transpose %x {permutation = array<i64: 1, 0>} : (!t) -> tensor<3x2xf32>
  %1 = graph.transpose %0 {permutation = array<i64: 1, 0>} : (tensor<3x2xf32>) -> !t
  return %1 : !t
}

// CHECK-LABEL: @transposes_compose
// CHECK-NEXT: graph.transpose %arg0 {permutation = array<i64: 1, 2, 0>}
func.func @transposes_compose(%x: tensor<2x3x4xf32>) -> tensor<3x4x2xf32> {
  %0 = graph.transpose %x {permutation = array<i64: 1, 0, 2>} : (tensor<2x3x4xf32>) -> tensor<3x2x4xf32>
  %1 = graph.transpose %0 {permutation = array<i64: 0, 2, 1>} : (tensor<3x2x4xf32>) -> tensor<3x4x2xf32>
  return %1 : tensor<3x4x2xf32>
}

// CHECK-LABEL: @moving_unit_axes_is_a_reshape
// CHECK-NEXT: graph.reshape %arg0 : (tensor<1x1x6xf32>) -> tensor<2x3xf32>
// CHECK-NEXT: return
func.func @moving_unit_axes_is_a_reshape(%x: tensor<1x1x6xf32>) -> !t {
  %0 = graph.transpose %x {permutation = array<i64: 0, 2, 1>} : (tensor<1x1x6xf32>) -> tensor<1x6x1xf32>
  %1 = graph.reshape %0 : (tensor<1x6x1xf32>) -> !t
  return %1 : !t
}

// CHECK-LABEL: @ops_that_do_nothing
// CHECK-NEXT: return %arg0
func.func @ops_that_do_nothing(%x: !t) -> !t {
  %0 = graph.cast %x : (!t) -> !t
  %1 = graph.concat %0 {axis = 0} : (!t) -> !t
  %2 = graph.slice %1 {starts = array<i64: 0, 0>, steps = array<i64: 1, 1>} : (!t) -> !t
  %3 = graph.pad %2 {before = array<i64: 0, 0>, after = array<i64: 0, 0>, value = 1.0 : f32} : (!t) -> !t
  %4 = graph.reduce_mean %3 {axes = array<i64>} : (!t) -> !t
  return %4 : !t
}

// CHECK-LABEL: @a_reversal_stays
// CHECK-NEXT: graph.slice
func.func @a_reversal_stays(%x: !t) -> !t {
  %0 = graph.slice %x {starts = array<i64: 0, 2>, steps = array<i64: 1, -1>} : (!t) -> !t
  return %0 : !t
}

// CHECK-LABEL: @clamps_merge
// CHECK-NEXT: graph.clamp %arg0 {max = 6.000000e+00 : f32, min = 0.000000e+00 : f32}
func.func @clamps_merge(%x: !t) -> !t {
  %0 = graph.clamp %x {min = 0.0 : f32, max = 9.0 : f32} : (!t) -> !t
  %1 = graph.clamp %0 {min = -1.0 : f32, max = 6.0 : f32} : (!t) -> !t
  return %1 : !t
}

// The encoding ends at 5.1.
// CHECK-LABEL: @clamp_beyond_the_encoding
// CHECK-NEXT: %[[NARROW:.*]] = graph.clamp %arg0 {max = 4.0
// CHECK-NEXT: return %arg0, %[[NARROW]]
func.func @clamp_beyond_the_encoding(%x: !q) -> (!q, !q) {
  %0 = graph.clamp %x {min = 0.0 : f32, max = 6.0 : f32} : (!q) -> !q
  %1 = graph.clamp %x {min = 0.0 : f32, max = 4.0 : f32} : (!q) -> !q
  return %0, %1 : !q, !q
}

// CHECK-LABEL: @round_trip_through_float
// CHECK-NEXT: return %arg0
func.func @round_trip_through_float(%x: !q) -> !q {
  %0 = graph.dequantize %x : (!q) -> !t
  %1 = graph.quantize %0 : (!t) -> !q
  return %1 : !q
}

// CHECK-LABEL: @known_condition
// CHECK-NEXT: return %arg1
func.func @known_condition(%x: !t, %y: !t) -> !t {
  %no = graph.constant dense<false> : tensor<1x1xi1>
  %0 = graph.select %no, %x, %y : (tensor<1x1xi1>, !t, !t) -> !t
  %1 = graph.broadcast %0 : (!t) -> !t
  %2 = graph.reduce max %1 {axes = array<i64>} : (!t) -> !t
  return %2 : !t
}

// CHECK-LABEL: @ties_go_to_the_lower_index
// CHECK-NEXT: graph.constant dense<[1, 3, 0]>
func.func @ties_go_to_the_lower_index() -> tensor<3xi64> {
  %x = graph.constant dense<[5, 9, 2, 9]> : tensor<4xi32>
  %0 = graph.top_k %x {axis = 0, k = 3, largest = true} : (tensor<4xi32>) -> tensor<3xi64>
  return %0 : tensor<3xi64>
}

// CHECK-LABEL: @shifts_keep_the_sign
// CHECK-NEXT: graph.constant dense<[-4, -1, 0]>
func.func @shifts_keep_the_sign() -> tensor<3xi8> {
  %x = graph.constant dense<[-8, -8, 8]> : tensor<3xi8>
  %by = graph.constant dense<[1, 100, 100]> : tensor<3xi8>
  %0 = graph.bitwise shiftright %x, %by : (tensor<3xi8>, tensor<3xi8>) -> tensor<3xi8>
  return %0 : tensor<3xi8>
}

// CHECK-LABEL: @bools_keep_their_values
// CHECK-NEXT: graph.constant dense<[true, false, true]>
func.func @bools_keep_their_values() -> tensor<3xi1> {
  %x = graph.constant dense<[[true, false, true]]> : tensor<1x3xi1>
  %0 = graph.reshape %x : (tensor<1x3xi1>) -> tensor<3xi1>
  return %0 : tensor<3xi1>
}

// CHECK-LABEL: @nibbles_are_widened_with_their_sign
// CHECK-NEXT: dense<[-8, 7, -1]> : tensor<3xi8>
func.func @nibbles_are_widened_with_their_sign() -> tensor<3xi8> {
  %0 = graph.constant dense<[-8, 7, -1]> : tensor<3xi4>
  %1 = graph.cast %0 : (tensor<3xi4>) -> tensor<3xi8>
  return %1 : tensor<3xi8>
}
