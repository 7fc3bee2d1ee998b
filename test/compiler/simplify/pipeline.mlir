// RUN: precast-opt %s --precast-simplify | FileCheck %s

!last = tensor<1x4x4x2xf32>
!first = tensor<1x2x4x4xf32>
!filter = tensor<1x1x2x2xf32>

// Two layers as an importer leaves them, with a batch norm in between.
// CHECK-LABEL: @layers
// CHECK: graph.transpose
// CHECK-NEXT: graph.conv
// CHECK-NEXT: graph.conv
// CHECK-NEXT: graph.transpose
// CHECK-NEXT: return
func.func @layers(%x: !first) -> !first {
  %w = graph.constant dense<1.0> : !filter
  %scale = graph.constant dense<2.0> : tensor<1x2x1x1xf32>
  %0 = graph.transpose %x {permutation = array<i64: 0, 2, 3, 1>} : (!first) -> !last
  %1 = graph.conv %0, %w {strides = array<i64: 1, 1>, dilations = array<i64: 1, 1>,
      pads_before = array<i64: 0, 0>, pads_after = array<i64: 0, 0>} : (!last, !filter) -> !last
  %2 = graph.transpose %1 {permutation = array<i64: 0, 3, 1, 2>} : (!last) -> !first
  %3 = graph.mul %2, %scale : (!first, tensor<1x2x1x1xf32>) -> !first
  %4 = graph.transpose %3 {permutation = array<i64: 0, 2, 3, 1>} : (!first) -> !last
  %5 = graph.conv %4, %w {strides = array<i64: 1, 1>, dilations = array<i64: 1, 1>,
      pads_before = array<i64: 0, 0>, pads_after = array<i64: 0, 0>} : (!last, !filter) -> !last
  %6 = graph.transpose %5 {permutation = array<i64: 0, 3, 1, 2>} : (!last) -> !first
  return %6 : !first
}
