// RUN: precast-opt %s --qnn-serialize --split-input-file --verify-diagnostics | FileCheck %s

!t = tensor<16xf32>

// Of the three intermediates of 64 bytes, the third reuses the first.
// CHECK: program.delegate @chain "qnn" dense<
// CHECK: graph.dispatch @chain[0](%arg0) workspace 128
qnn.graph @chain(%x: !t) -> !t attributes {soc = "SM8650"} {
  %0 = qnn.Relu %x : (!t) -> !t
  %1 = qnn.Tanh %0 : (!t) -> !t
  %2 = qnn.Sigmoid %1 : (!t) -> !t
  %3 = qnn.HardSwish %2 : (!t) -> !t
  qnn.return %3 : !t
}
func.func @forward(%x: !t) -> !t {
  %y = graph.dispatch @chain[0](%x) : (!t) -> !t
  return %y : !t
}

// -----

!t = tensor<16xf32>

// Outputs take no workspace, even those that have to be copied.
// CHECK: graph.dispatch @outputs[0](%arg0) :
qnn.graph @outputs(%x: !t) -> (!t, !t, !t) attributes {soc = "SM8650"} {
  %0 = qnn.Relu %x : (!t) -> !t
  qnn.return %0, %0, %x : !t, !t, !t
}
func.func @forward(%x: !t) -> !t {
  %y:3 = graph.dispatch @outputs[0](%x) : (!t) -> (!t, !t, !t)
  return %y#1 : !t
}

// -----

!t = tensor<16xf32>

qnn.graph @constant() -> !t attributes {soc = "SM8650"} {
  %0 = qnn.static : !t
  qnn.return %0 : !t
}
func.func @forward() -> !t {
  // expected-error @+1 {{expected entry 0 and the type '(tensor<16xf32>) -> tensor<16xf32>'}}
  %y = graph.dispatch @constant[0]() : () -> !t
  return %y : !t
}

// -----

!t = tensor<16xf32>

// A dispatch passes neither owned data nor an argument that a result updates.
// CHECK: graph.dispatch @in_place[0]() workspace 64
qnn.graph @in_place(%x: !t) -> (!t {qnn.updates = 0}) attributes {soc = "SM8650"} {
  %one = qnn.static {value = dense<1.0> : !t} : !t
  %0 = qnn.ElementWiseAdd %x, %one : (!t, !t) -> !t
  %1 = qnn.Relu %0 : (!t) -> !t
  qnn.return %1 : !t
}
func.func @forward() -> !t {
  %y = graph.dispatch @in_place[0]() : () -> !t
  return %y : !t
}
