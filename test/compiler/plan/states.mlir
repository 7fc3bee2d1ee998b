// RUN: precast-opt %s --split-input-file --convert-to-program --verify-diagnostics | FileCheck %s

!t = tensor<4xf32>

// CHECK: program.state @sum : !program.buffer<4xf32>
// CHECK-LABEL: @in_place
// CHECK: %[[S:.*]] = program.get_state @sum
// CHECK: "add" ins(%[[S]], {{.*}}) outs(%[[S]] :
// CHECK: "tanh" ins(%[[S]] : {{.*}}) outs(%[[S]] :
// CHECK-NEXT: program.return
func.func @in_place(%x: !t, %s: !t {graph.name = "sum", graph.state})
    -> (!t {graph.next_state = "sum"}) {
  %0 = graph.add %s, %x : (!t, !t) -> !t
  %1 = graph.tanh %0 : (!t) -> !t
  return %1 : !t
}

// CHECK-LABEL: @old_value_is_read_later
// CHECK: %[[S:.*]] = program.get_state @sum
// CHECK: %[[NEXT:.*]] = program.alloc
// CHECK: "tanh" ins(%[[S]] :
// CHECK: "copy" ins(%[[NEXT]] : {{.*}}) outs(%[[S]] :
func.func @old_value_is_read_later(%x: !t, %s: !t {graph.name = "sum", graph.state})
    -> (!t, !t {graph.next_state = "sum"}) {
  %0 = graph.add %s, %x : (!t, !t) -> !t
  %1 = graph.tanh %s : (!t) -> !t
  return %1, %0 : !t, !t
}

// -----

!t = tensor<4xf32>

// CHECK: program.state @level : !program.buffer<17xui8>
// CHECK-LABEL: @starts_with_other_values
// CHECK: %[[FLAG:.*]] = program.get_state @level at 16 : <i1>
// CHECK: program.branch
// CHECK: program.constant(dense<2.0{{.*}}> : tensor<1xf32>)
// CHECK: "broadcast"
// CHECK: "fill_scalar" outs(%[[FLAG]]
func.func @starts_with_other_values(
    %s: !t {graph.name = "level", graph.state = dense<2.0> : !t}) -> !t {
  return %s : !t
}

// -----

// expected-error @+1 {{each graph.next_state must name another of its states}}
func.func @unknown(%x: tensor<f32>) -> (tensor<f32> {graph.next_state = "s"}) {
  return %x : tensor<f32>
}

// -----

// expected-error @+1 {{each state needs a name of its own}}
func.func @nameless(%s: tensor<f32> {graph.state}) -> tensor<f32> {
  return %s : tensor<f32>
}

// -----

// expected-error @+1 {{must start as values of its own type}}
func.func @initial(%s: tensor<f32> {graph.name = "s", graph.state = 1}) -> tensor<f32> {
  return %s : tensor<f32>
}

// -----

func.func @one(%s: tensor<2xf32> {graph.name = "s", graph.state}) -> tensor<2xf32> {
  return %s : tensor<2xf32>
}
// expected-error @+1 {{the state "s" is [2] of 'f32' in one, but [3] of 'f32' in other}}
func.func @other(%s: tensor<3xf32> {graph.name = "s", graph.state}) -> tensor<3xf32> {
  return %s : tensor<3xf32>
}
