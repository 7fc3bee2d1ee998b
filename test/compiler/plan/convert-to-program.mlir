// RUN: precast-opt %s --convert-to-program | FileCheck %s

!t = tensor<4xf32>

// CHECK-LABEL: program.method @result_is_computed_in_place
// CHECK-NEXT: %[[X:.*]] = program.input "x"
// CHECK-NEXT: %[[Y:.*]] = program.output "y" : <2x2xf32>
// CHECK-NEXT: %[[FLAT:.*]] = program.view %[[Y]]
// CHECK-NEXT: program.kernel "tanh" ins(%[[X]] {{.*}}) outs(%[[FLAT]]
// CHECK-NOT: program.kernel
func.func @result_is_computed_in_place(%x: !t {graph.name = "x"})
    -> (tensor<2x2xf32> {graph.name = "y"}) {
  %0 = graph.tanh %x : (!t) -> !t
  %1 = graph.reshape %0 : (!t) -> tensor<2x2xf32>
  return %1 : tensor<2x2xf32>
}

// CHECK-LABEL: program.method @inputs_and_repeats_are_copied
// CHECK-COUNT-2: program.kernel "copy"
func.func @inputs_and_repeats_are_copied(%x: !t) -> (!t, !t, !t) {
  %0 = graph.tanh %x : (!t) -> !t
  return %x, %0, %0 : !t, !t, !t
}

program.delegate @npu "qnn" dense<0> : tensor<4xi8>

// CHECK-LABEL: program.method @workspace_is_the_last_output
// CHECK: %[[SPACE:.*]] = program.alloc : <256xui8>
// CHECK-NEXT: program.call @npu[1] ins({{.*}}) outs(%{{.*}}, %[[SPACE]] :
func.func @workspace_is_the_last_output(%x: !t) -> !t {
  %0 = graph.dispatch @npu[1](%x) workspace 256 : (!t) -> !t
  return %0 : !t
}

// CHECK-LABEL: program.method @each_branch_fills_the_result
// CHECK: %[[Y:.*]] = program.output
// CHECK: %[[FLAG:.*]] = program.kernel "read_scalar"
// CHECK-NEXT: program.branch %[[FLAG]], ^[[THEN:.*]], ^[[ELSE:.*]]
// CHECK-NEXT: ^[[THEN]]:
// CHECK-NEXT: program.kernel "tanh" {{.*}} outs(%[[Y]]
// CHECK: ^[[ELSE]]:
// CHECK-NEXT: program.kernel "copy" {{.*}} outs(%[[Y]]
func.func @each_branch_fills_the_result(%go: tensor<i1>, %x: !t) -> !t {
  %0 = graph.if %go : tensor<i1> -> !t {
    %t = graph.tanh %x : (!t) -> !t
    graph.yield %t : !t
  } else {
    graph.yield %x : !t
  }
  return %0 : !t
}

// CHECK-LABEL: program.method @loop_tests_before_each_step
// CHECK: ^[[TEST:bb[0-9]+]]:
// CHECK-NEXT: program.kernel "read_scalar"
// CHECK: program.kernel "tanh"
// CHECK-COUNT-2: program.kernel "copy"
// CHECK: program.jump ^[[TEST]]
func.func @loop_tests_before_each_step(%go: tensor<i1>, %x: !t) -> !t {
  %0:2 = graph.while %go, %x : (tensor<i1>, !t) -> (tensor<i1>, !t) {
  ^step(%again: tensor<i1>, %value: !t):
    %t = graph.tanh %value : (!t) -> !t
    graph.yield %again, %t : tensor<i1>, !t
  }
  return %0#1 : !t
}
