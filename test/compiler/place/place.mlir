// RUN: precast-opt %s --precast-place --split-input-file --verify-diagnostics | FileCheck %s

!t = tensor<2x2xf32>

module attributes {graph.backends = [#graph.backend<"cpu", "x86-64">]} {
  func.func @place(%x: !t, %i: tensor<2xi64>) {
    // CHECK: graph.tanh %arg0 {graph.placement = "cpu"}
    %0 = graph.tanh %x : (!t) -> !t
    // CHECK: graph.softmax %arg0 {axis = 0 : i64, graph.declined = {cpu = "its axis is not the last"}} :
    %1 = graph.softmax %x {axis = 0, graph.placement = "cpu"} : (!t) -> !t
    // CHECK: graph.add {{.*}}cpu = "only f32 values, and
    %2 = graph.add %i, %i : (tensor<2xi64>, tensor<2xi64>) -> tensor<2xi64>
    return
  }
}

// -----

// expected-error @unknown {{no code can be generated for the target "abacus"; there are: portable, x86-64}}
module attributes {graph.backends = [#graph.backend<"cpu", "abacus">]} {}
