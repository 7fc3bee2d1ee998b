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
