// RUN: precast-opt %s | precast-opt | FileCheck %s

!row = !program.buffer<4xf32>
!rows = !program.buffer<?x4xf32, bounds [8]>

// CHECK: program.state @total : !program.buffer<4xf32>
program.state @total : !row
// CHECK: program.delegate @npu "qnn" dense<[1, 2]>
program.delegate @npu "qnn" dense<[1, 2]> : tensor<2xi8>

// CHECK-LABEL: program.method @buffers
program.method @buffers {
  // CHECK: %[[N:.*]] = program.symbol "n" from 1 to 8
  %n = program.symbol "n" from 1 to 8
  // CHECK: program.input "x"(%[[N]]) : <?x4xf32, bounds [8]>
  %x = program.input "x"(%n) : !rows
  %y = program.output "y" : !row
  %c = program.constant(dense<1.0> : tensor<4xf32>) : !row
  %s = program.get_state @total : !row
  // CHECK: program.alloc at 64 : <f32>
  %t = program.alloc at 64 : <f32>
  // CHECK: program.view %{{.*}} at 16 : <?x4xf32, bounds [8]> to <4xf32>
  %v = program.view %x at 16 : !rows to !row
  program.kernel "add" ins(%c, %s : !row, !row) outs(%y : !row)
  // CHECK: program.call @npu[1] ins({{.*}}) reads(%[[N]]) -> i64
  %m = program.call @npu[1] ins(%v : !row) reads(%n) -> i64
  program.return
}

// CHECK-LABEL: program.method @control
// CHECK-SAME: #program.report<partitions[{{.*}}"cpu", 2>] fallbacks[{{.*}}"why">]>
program.method @control attributes {program.report = #program.report<
    partitions [<"cpu", 2>] fallbacks [<"node", "sqrt", "qnn", "why">]>} {
  %n = program.scalar_input "n" int
  %one = program.scalar 1
  program.check %n, "n must not be zero"
  program.jump ^loop(%n)
^loop(%i: i64):
  // CHECK: program.compute sub
  %next = program.compute sub %i, %one
  // CHECK: program.branch %[[NEXT:.*]], ^bb1(%[[NEXT]]), ^bb2
  program.branch %next, ^loop(%next), ^done
^done:
  program.scalar_output "last" bool %i
  program.return
}
