// RUN: precast-opt %s --absorb-conversions | FileCheck %s

!t = tensor<1x2xf32>
!x = tensor<1x2x!quant.uniform<u8:f32, 0.5:3>>
!y = tensor<1x2x!quant.uniform<u8:f32, 2.0:10>>
!w = tensor<2x2x!quant.uniform<i8:f32:0, {1.0, 0.25}>>

// The weights' axis follows their transpose, and the bias takes both scales.
// CHECK-LABEL: @layer
// CHECK-DAG: dense<{{\[\[}}1, 3], [2, 4]]> : tensor<2x2xi8> as {{.*}}<i8:f32:1,
// CHECK-DAG: dense<[2, 8]> : tensor<2xi32>
// CHECK: graph.matmul %arg0, {{.*}} -> tensor<1x2x!quant.uniform<u8:f32, 2.000000e+00:10>>
// CHECK-NEXT: graph.clamp
// CHECK-NEXT: return
func.func @layer(%x: !x) -> !y {
  %w = graph.constant dense<[[1, 2], [3, 4]]> : tensor<2x2xi8> as !w
  %b = graph.constant dense<1.0> : tensor<2xf32>
  %0 = graph.dequantize %x : (!x) -> !t
  %1 = graph.dequantize %w : (!w) -> tensor<2x2xf32>
  %2 = graph.transpose %1 {permutation = array<i64: 1, 0>} : (tensor<2x2xf32>) -> tensor<2x2xf32>
  %3 = graph.matmul %0, %2, %b : (!t, tensor<2x2xf32>, tensor<2xf32>) -> !t
  %4 = graph.clamp %3 {min = 0.0 : f32, max = 6.0 : f32} : (!t) -> !t
  %5 = graph.quantize %4 : (!t) -> !y
  return %5 : !y
}

// CHECK-LABEL: @float_operand
// CHECK: graph.add {{.*}} -> tensor<1x2xf32>
func.func @float_operand(%x: !x, %other: !t) -> !y {
  %0 = graph.dequantize %x : (!x) -> !t
  %1 = graph.add %0, %other : (!t, !t) -> !t
  %2 = graph.quantize %1 : (!t) -> !y
  return %2 : !y
}

// CHECK-LABEL: @result_that_is_also_wanted_unrounded
// CHECK: graph.tanh {{.*}} -> tensor<1x2xf32>
func.func @result_that_is_also_wanted_unrounded(%x: !x) -> (!t, !y) {
  %0 = graph.dequantize %x : (!x) -> !t
  %1 = graph.tanh %0 : (!t) -> !t
  %2 = graph.quantize %1 : (!t) -> !y
  return %1, %2 : !t, !y
}
