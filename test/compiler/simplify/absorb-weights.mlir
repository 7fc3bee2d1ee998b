// RUN: precast-opt %s --absorb-weights | FileCheck %s

!x = tensor<3x4xf32>
!y = tensor<3x2xf32>
!real = tensor<4x2xf32>
!stored = tensor<4x2x!quant.uniform<i4:f32:1, {0.5, 0.25}>>
!bytes = tensor<3x4x!quant.uniform<u8:f32, 2.0:7>>

// CHECK-LABEL: @float_input
// CHECK-NOT: graph.dequantize
// CHECK: graph.matmul {{.*}}i4:f32:1
func.func @float_input(%x: !x) -> !y {
  %w = graph.constant dense<1> : tensor<4x2xi4> as !stored
  %0 = graph.dequantize %w : (!stored) -> !real
  %1 = graph.matmul %x, %0 : (!x, !real) -> !y
  return %1 : !y
}

// CHECK-LABEL: @quantized_input_gives_sums
// CHECK: %[[SCALES:.*]] = graph.constant dense<{{\[+}}1.0{{0*}}e+00, 5.0{{0*}}e-01
// CHECK: graph.matmul %arg0, {{.*}} -> tensor<3x2xi32>
// CHECK-NEXT: graph.cast
// CHECK-NEXT: graph.mul %{{.*}}, %[[SCALES]]
func.func @quantized_input_gives_sums(%q: !bytes) -> !y {
  %w = graph.constant dense<1> : tensor<4x2xi4> as !stored
  %x = graph.dequantize %q : (!bytes) -> !x
  %0 = graph.dequantize %w : (!stored) -> !real
  %1 = graph.matmul %x, %0 : (!x, !real) -> !y
  return %1 : !y
}

// CHECK-LABEL: @transposed_blocks
// CHECK-NOT: graph.dequantize_blocks
// CHECK: graph.block_matmul {{.*}}block_size = 2{{.*}}tensor<4x2xi4>
func.func @transposed_blocks(%x: !x) -> !y {
  %w = graph.constant dense<1> : tensor<2x4xi4>
  %scales = graph.constant dense<0.5> : tensor<2x2xf32>
  %0 = graph.dequantize_blocks %w, %scales {block = array<i64: 1, 2>}
      : (tensor<2x4xi4>, tensor<2x2xf32>) -> tensor<2x4xf32>
  %1 = graph.transpose %0 {permutation = array<i64: 1, 0>} : (tensor<2x4xf32>) -> !real
  %2 = graph.matmul %x, %1 : (!x, !real) -> !y
  return %2 : !y
}

// CHECK-LABEL: @rows_are_gathered_first
// CHECK: graph.gather {{.*}} -> tensor<3x2xi4>
// CHECK: graph.dequantize_blocks {{.*}}block = array<i64: 3, 1>
func.func @rows_are_gathered_first(%rows: tensor<3xi64>) -> !y {
  %w = graph.constant dense<1> : tensor<4x2xi4> as !stored
  %0 = graph.dequantize %w : (!stored) -> !real
  %1 = graph.gather %0, %rows {axis = 0} : (!real, tensor<3xi64>) -> !y
  return %1 : !y
}
