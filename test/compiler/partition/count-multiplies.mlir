// RUN: precast-opt %s --count-multiplies | FileCheck %s

!x = tensor<2x3x!quant.uniform<u8:f32, 0.5>>
!w = tensor<3x5x!quant.uniform<i8:f32, 0.5>>

// CHECK-LABEL: @narrow_weights_are_not_enough
// CHECK-SAME: graph.multiplies = array<i64: 90, 30>
func.func @narrow_weights_are_not_enough(%x: !x, %real: tensor<4x3xf32>) {
  %w = graph.constant dense<1> : tensor<3x5xi8> as !w
  %0 = graph.matmul %x, %w : (!x, !w) -> tensor<2x5xi32>
  %1 = graph.matmul %real, %w : (tensor<4x3xf32>, !w) -> tensor<4x5xf32>
  return
}

// CHECK-LABEL: @product_of_activations
// CHECK-NOT: graph.multiplies
func.func @product_of_activations(%x: !x, %y: !w) {
  %0 = graph.matmul %x, %y : (!x, !w) -> tensor<2x5xi32>
  return
}
