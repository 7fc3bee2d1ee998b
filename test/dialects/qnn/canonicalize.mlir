// RUN: precast-opt %s --canonicalize | FileCheck %s

!t = tensor<2x3xf32>
!q = tensor<2x3x!quant.uniform<u8:f32, 0.5>>
!other = tensor<2x3x!quant.uniform<u8:f32, 0.25>>

// CHECK-LABEL: @movement_that_changes_nothing
// CHECK-NEXT: qnn.return %arg0
qnn.graph @movement_that_changes_nothing(%x: !t) -> !t attributes {soc = "SM8650"} {
  %0 = qnn.Reshape %x : (!t) -> tensor<6xf32>
  %1 = qnn.Reshape %0 : (tensor<6xf32>) -> !t
  %2 = qnn.Concat %1 {axis = 0} : (!t) -> !t
  %3 = qnn.StridedSlice %2 {ranges = dense<[[0, 2, 1], [0, 3, 1]]> : tensor<2x3xi64>} : (!t) -> !t
  %4 = qnn.Pad %3 {scheme = #qnn.scheme<CONSTANT>, pad_amount = dense<0> : tensor<2x2xi64>, pad_constant_value = 1.0 : f32} : (!t) -> !t
  %5 = qnn.Transpose %4 {perm = array<i64: 1, 0>} : (!t) -> tensor<3x2xf32>
  %6 = qnn.Transpose %5 {perm = array<i64: 1, 0>} : (tensor<3x2xf32>) -> !t
  qnn.return %6 : !t
}

// CHECK-LABEL: @transposes_compose
// CHECK-NEXT: qnn.Transpose %arg0 {perm = array<i64: 1, 2, 0>}
func.func @transposes_compose(%x: tensor<2x3x4xf32>) -> tensor<3x4x2xf32> {
  %0 = qnn.Transpose %x {perm = array<i64: 1, 0, 2>} : (tensor<2x3x4xf32>) -> tensor<3x2x4xf32>
  %1 = qnn.Transpose %0 {perm = array<i64: 0, 2, 1>} : (tensor<3x2x4xf32>) -> tensor<3x4x2xf32>
  return %1 : tensor<3x4x2xf32>
}

// CHECK-LABEL: @a_reversal_stays
// CHECK-NEXT: qnn.StridedSlice
func.func @a_reversal_stays(%x: !t) -> !t {
  %0 = qnn.StridedSlice %x {ranges = dense<[[0, 2, 1], [2, -1, -1]]> : tensor<2x3xi64>} : (!t) -> !t
  return %0 : !t
}

// CHECK-LABEL: @conversions_to_the_same_encoding
// CHECK-NEXT: return %arg0
func.func @conversions_to_the_same_encoding(%x: !q) -> !q {
  %0 = qnn.Dequantize %x : (!q) -> !t
  %1 = qnn.Quantize %0 : (!t) -> !q
  %2 = qnn.Convert %1 : (!q) -> !q
  return %2 : !q
}

// CHECK-LABEL: @a_rounding_stays
// CHECK-NEXT: qnn.Dequantize
// CHECK-NEXT: qnn.Quantize
func.func @a_rounding_stays(%x: !q) -> !other {
  %0 = qnn.Dequantize %x : (!q) -> !t
  %1 = qnn.Quantize %0 : (!t) -> !other
  return %1 : !other
}

// CHECK-LABEL: @relu_is_recognized
// CHECK-NEXT: qnn.Relu %arg0
// CHECK-NEXT: qnn.ReluMinMax
func.func @relu_is_recognized(%x: !t) -> !t {
  %0 = qnn.ReluMinMax %x {min_value = 0.0 : f32, max_value = 0x7F800000 : f32} : (!t) -> !t
  %1 = qnn.ReluMinMax %0 {min_value = 0.0 : f32, max_value = 6.0 : f32} : (!t) -> !t
  return %1 : !t
}

// CHECK-LABEL: @unused_static_tensors_stay
// CHECK-COUNT-2: qnn.static
qnn.graph @unused_static_tensors_stay(%x: !t) -> !t attributes {soc = "SM8650"} {
  %0 = qnn.static : !t
  %1 = qnn.static : !t
  qnn.return %x : !t
}
