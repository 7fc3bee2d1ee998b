// RUN: precast-opt %s --split-input-file --verify-diagnostics | precast-opt --split-input-file | FileCheck %s

!rows = tensor<8x4xf32, #graph.extents<"n" from 1 to 8, 4>>
!joined = tensor<16x4xf32, #graph.extents<2 * "n" from 1 to 8, 4>>

// CHECK-LABEL: @follows_arithmetic
// CHECK: graph.concat {{.*}} -> tensor<16x4xf32, #graph.extents<2 * "n" from 1 to 8, 4>>
// CHECK: graph.sizes <"n" from 1 to 8 + 1, 4> : tensor<2xi64>
// CHECK: graph.bind <"found" from 0 to 8> to
// CHECK: graph.require <"found" from 0 to 8, "n" from 1 to 8>, "all must be found"
func.func @follows_arithmetic(%x: !rows, %count: tensor<i64>) -> !joined {
  %0 = graph.concat %x, %x {axis = 0} : (!rows, !rows) -> !joined
  %1 = graph.sizes <1 + "n" from 1 to 8, 4> : tensor<2xi64>
  graph.bind <"found" from 0 to 8> to %count : tensor<i64>
  graph.require <"found" from 0 to 8, "n" from 1 to 8>, "all must be found"
  return %0 : !joined
}

// -----

!n = tensor<8xf32, #graph.extents<"n" from 1 to 8>>
!m = tensor<8xf32, #graph.extents<"m" from 1 to 8>>
func.func @equal_bounds_are_not_equal_extents(%x: !n, %y: !m) {
  // expected-error @+1 {{[n] and [m]}}
  %0 = graph.add %x, %y : (!n, !m) -> !n
  return
}

// -----

!short = tensor<4xf32, #graph.extents<"n" from 1 to 8>>
func.func @shape_must_hold_the_bounds(%x: !short) {
  // expected-error @+1 {{must be bounded tensor}}
  %0 = graph.tanh %x : (!short) -> !short
  return
}

// -----

func.func @only_a_symbol_is_bound(%count: tensor<i64>) {
  // expected-error @+1 {{symbol}}
  graph.bind <2 * "n" from 0 to 8> to %count : tensor<i64>
  return
}
