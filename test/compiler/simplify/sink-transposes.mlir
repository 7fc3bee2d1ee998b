// RUN: precast-opt %s --sink-transposes | FileCheck %s

!last = tensor<1x4x5x3xf32>
!first = tensor<1x3x4x5xf32>
#to_first = array<i64: 0, 3, 1, 2>
#to_last = array<i64: 0, 2, 3, 1>

// CHECK-LABEL: @cancels_across_a_residual
// CHECK-NOT: graph.transpose
// CHECK: return
func.func @cancels_across_a_residual(%x: !last, %y: !last) -> !last {
  %0 = graph.transpose %x {permutation = #to_first} : (!last) -> !first
  %1 = graph.transpose %y {permutation = #to_first} : (!last) -> !first
  %2 = graph.tanh %0 : (!first) -> !first
  %3 = graph.add %2, %1 : (!first, !first) -> !first
  %4 = graph.transpose %3 {permutation = #to_last} : (!first) -> !last
  return %4 : !last
}

// CHECK-LABEL: @constants_follow
// CHECK: graph.mul %arg0, %{{.*}} : (tensor<1x4x5x3xf32>, tensor<1x1x1x3xf32>)
func.func @constants_follow(%x: !last) -> !first {
  %c = graph.constant dense<2.0> : tensor<1x3x1x1xf32>
  %0 = graph.transpose %x {permutation = #to_first} : (!last) -> !first
  %1 = graph.mul %0, %c : (!first, tensor<1x3x1x1xf32>) -> !first
  return %1 : !first
}

// CHECK-LABEL: @axes_are_renumbered
// CHECK-NEXT: graph.concat %arg0, %arg0 {axis = 3
// CHECK-NEXT: graph.reduce_mean %{{.*}} {axes = array<i64: 1, 2>}
// CHECK-NEXT: graph.transpose
func.func @axes_are_renumbered(%x: !last) -> tensor<1x6x1x1xf32> {
  %0 = graph.transpose %x {permutation = #to_first} : (!last) -> !first
  %1 = graph.concat %0, %0 {axis = 1} : (!first, !first) -> tensor<1x6x4x5xf32>
  %2 = graph.reduce_mean %1 {axes = array<i64: 2, 3>} : (tensor<1x6x4x5xf32>) -> tensor<1x6x1x1xf32>
  return %2 : tensor<1x6x1x1xf32>
}

// CHECK-LABEL: @does_not_make_two_of_one
// CHECK-NEXT: graph.transpose
// CHECK-NEXT: graph.add
// CHECK-NEXT: return
func.func @does_not_make_two_of_one(%x: !last, %y: !first) -> !first {
  %0 = graph.transpose %x {permutation = #to_first} : (!last) -> !first
  %1 = graph.add %0, %y : (!first, !first) -> !first
  return %1 : !first
}
