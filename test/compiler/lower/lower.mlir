// RUN: precast-opt %s --precast-partition --precast-lower | FileCheck %s

!t = tensor<4xf32>

// CHECK: program.delegate @cpu "cpu"
// CHECK: graph.dispatch @cpu[0](%arg0)
// CHECK-NEXT: graph.cum_sum
// CHECK-NEXT: graph.dispatch @cpu[1]
module attributes {graph.backends = [#graph.backend<"cpu", "x86-64-v3">]} {
  func.func @forward(%x: !t) -> !t {
    %0 = graph.tanh %x : (!t) -> !t
    %1 = graph.cum_sum %0 {axis = 0} : (!t) -> !t
    %2 = graph.sqrt %1 : (!t) -> !t
    return %2 : !t
  }
}
