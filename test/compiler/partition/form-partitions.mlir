// RUN: precast-opt %s --form-partitions | FileCheck %s

!t = tensor<4xf32>

module attributes {graph.backends = [#graph.backend<"cpu", "x86-64">]} {
  // CHECK-LABEL: @independent_op_moves_aside
  // CHECK-SAME: partitions[<"portable", 1>, <"cpu", 2>] fallbacks[<"root", "sqrt", "cpu", "why">]
  // CHECK-NEXT: graph.sqrt
  // CHECK-NEXT: graph.partition "cpu"
  // CHECK-NEXT: graph.tanh
  // CHECK-NEXT: graph.add
  func.func @independent_op_moves_aside(%x: !t) -> !t {
    %0 = graph.tanh %x {graph.placement = "cpu"} : (!t) -> !t
    %1 = graph.sqrt %x {graph.declined = {cpu = "why"}} : (!t) -> !t loc("root")
    %2 = graph.add %0, %1 {graph.placement = "cpu"} : (!t, !t) -> !t
    return %2 : !t
  }

  // One partition would both feed the root and need it.
  // CHECK-LABEL: @no_cycle
  // CHECK-SAME: partitions[<"cpu", 1>, <"portable", 1>, <"cpu", 1>]
  func.func @no_cycle(%x: !t) -> !t {
    %0 = graph.tanh %x {graph.placement = "cpu"} : (!t) -> !t
    %1 = graph.sqrt %0 : (!t) -> !t
    %2 = graph.add %0, %1 {graph.placement = "cpu"} : (!t, !t) -> !t
    return %2 : !t
  }

  // CHECK-LABEL: @branch_waits_for_what_it_uses
  // CHECK-SAME: partitions[<"cpu", 1>, <"cpu", 1>]
  // CHECK-NEXT: graph.partition "cpu"
  // CHECK: graph.if
  // CHECK-NEXT: graph.partition "cpu"
  func.func @branch_waits_for_what_it_uses(%go: tensor<i1>, %x: !t) -> !t {
    %0 = graph.tanh %x {graph.placement = "cpu"} : (!t) -> !t
    %1 = graph.if %go : tensor<i1> -> !t {
      %2 = graph.sqrt %0 {graph.placement = "cpu"} : (!t) -> !t
      graph.yield %2 : !t
    } else {
      graph.yield %x : !t
    }
    return %1 : !t
  }
}
