// RUN: precast-opt %s --widen-short-floats | FileCheck %s

// CHECK-LABEL: @provisional_rounding_is_skipped
// CHECK-NEXT: graph.reshape %arg0 : (tensor<4xf32>) -> tensor<2x2xf32>
// CHECK-NEXT: return
func.func @provisional_rounding_is_skipped(%x: tensor<4xf32>) -> tensor<2x2xf32> {
  %0 = graph.cast %x {provisional} : (tensor<4xf32>) -> tensor<4xf16>
  %1 = graph.reshape %0 : (tensor<4xf16>) -> tensor<2x2xf16>
  %2 = graph.cast %1 : (tensor<2x2xf16>) -> tensor<2x2xf32>
  return %2 : tensor<2x2xf32>
}

// CHECK-LABEL: @other_rounding_remains
// CHECK-COUNT-2: graph.cast
func.func @other_rounding_remains(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = graph.cast %x : (tensor<4xf32>) -> tensor<4xf16>
  %1 = graph.cast %0 : (tensor<4xf16>) -> tensor<4xf32>
  return %1 : tensor<4xf32>
}
