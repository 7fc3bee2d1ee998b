// RUN: not precast-opt %s --require-delegation=backend=qnn 2>&1 | FileCheck %s
// RUN: precast-opt %s --require-delegation=backend=cpu

!t = tensor<4xf32>

// CHECK: full delegation is required, but qnn cannot run:
// CHECK-NEXT: node "first" (tanh): one reason
// CHECK-NEXT: node "second" (sqrt): another
func.func @forward(%x: !t) -> !t {
  %0 = graph.tanh %x {graph.declined = {qnn = "one reason"}} : (!t) -> !t loc("first")
  %1 = graph.sqrt %0 {graph.declined = {qnn = "another"}} : (!t) -> !t loc("second")
  return %1 : !t
}
