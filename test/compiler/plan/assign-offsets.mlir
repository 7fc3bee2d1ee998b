// RUN: precast-opt %s --pass-pipeline='builtin.module(program.method(assign-offsets))' | FileCheck %s

!b = !program.buffer<16xf32>

// CHECK-LABEL: @chain
// CHECK: program.alloc at 0
// CHECK: program.alloc at 64
// CHECK: program.alloc at 0
program.method @chain {
  %x = program.input "x" : !b
  %0 = program.alloc : !b
  program.kernel "tanh" ins(%x : !b) outs(%0 : !b)
  %1 = program.alloc : !b
  program.kernel "tanh" ins(%0 : !b) outs(%1 : !b)
  %2 = program.alloc : !b
  program.kernel "tanh" ins(%1 : !b) outs(%2 : !b)
  program.return
}

// CHECK-LABEL: @a_view_keeps_its_base_alive
// CHECK: program.alloc at 0
// CHECK: program.alloc at 64
program.method @a_view_keeps_its_base_alive {
  %x = program.input "x" : !b
  %0 = program.alloc : !b
  program.kernel "tanh" ins(%x : !b) outs(%0 : !b)
  %view = program.view %0 : !b to !b
  %1 = program.alloc : !b
  program.kernel "tanh" ins(%view : !b) outs(%1 : !b)
  program.return
}

// The first buffer is read again after the second has been written.
// CHECK-LABEL: @loop
// CHECK: program.alloc at 0
// CHECK: program.alloc at 64
program.method @loop {
  %again = program.scalar_input "again" bool
  %y = program.output "y" : !b
  %0 = program.alloc : !b
  program.kernel "fill_scalar" outs(%0 : !b) reads(%again)
  program.jump ^body
^body:
  program.kernel "tanh" ins(%0 : !b) outs(%y : !b)
  %1 = program.alloc : !b
  program.kernel "tanh" ins(%y : !b) outs(%1 : !b)
  program.branch %again, ^body, ^done
^done:
  program.return
}
