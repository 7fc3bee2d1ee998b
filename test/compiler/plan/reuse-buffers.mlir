// RUN: precast-opt %s --pass-pipeline='builtin.module(program.method(reuse-buffers))' | FileCheck %s

!t = !program.buffer<4xf32>

// CHECK-LABEL: @chain
// CHECK: %[[ONLY:.*]] = program.alloc
// CHECK-NOT: program.alloc
// CHECK-COUNT-2: ins(%[[ONLY]] : {{.*}}) outs(%[[ONLY]] :
program.method @chain {
  %x = program.input "x" : !t
  %y = program.output "y" : !t
  %0 = program.alloc : !t
  program.kernel "tanh" ins(%x : !t) outs(%0 : !t) {reusable = array<i32: 0>}
  %1 = program.alloc : !t
  program.kernel "tanh" ins(%0 : !t) outs(%1 : !t) {reusable = array<i32: 0>}
  %2 = program.alloc : !t
  program.kernel "tanh" ins(%1 : !t) outs(%2 : !t) {reusable = array<i32: 0>}
  program.kernel "copy" ins(%2 : !t) outs(%y : !t)
  program.return
}

// CHECK-LABEL: @input_is_read_by_the_next_trip
// CHECK-COUNT-2: program.alloc
program.method @input_is_read_by_the_next_trip {
  %x = program.input "x" : !t
  %y = program.output "y" : !t
  %0 = program.alloc : !t
  program.kernel "tanh" ins(%x : !t) outs(%0 : !t)
  program.jump ^again
^again:
  %1 = program.alloc : !t
  program.kernel "tanh" ins(%0 : !t) outs(%1 : !t) {reusable = array<i32: 0>}
  program.kernel "copy" ins(%1 : !t) outs(%y : !t)
  program.jump ^again
}
