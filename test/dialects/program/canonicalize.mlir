// RUN: precast-opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @division_rounds_down
// CHECK-DAG: %[[QUOTIENT:.*]] = program.scalar -4
// CHECK-DAG: %[[REST:.*]] = program.scalar 1
// CHECK: "quotient" int %[[QUOTIENT]]
// CHECK: "rest" int %[[REST]]
program.method @division_rounds_down {
  %a = program.scalar -7
  %b = program.scalar 2
  %0 = program.compute floor_div %a, %b
  %1 = program.compute floor_mod %a, %b
  program.scalar_output "quotient" int %0
  program.scalar_output "rest" int %1
  program.return
}

// CHECK-LABEL: @failures_are_left_to_the_runtime
// CHECK: program.compute mul
// CHECK: program.compute floor_div
program.method @failures_are_left_to_the_runtime {
  %large = program.scalar 4294967296
  %zero = program.scalar 0
  %0 = program.compute mul %large, %large
  %1 = program.compute floor_div %large, %zero
  program.scalar_output "a" int %0
  program.scalar_output "b" int %1
  program.return
}

// CHECK-LABEL: @known_conditions
// CHECK-NOT: program.branch
// CHECK-NOT: program.check
// CHECK: program.return
program.method @known_conditions {
  %zero = program.scalar 0
  %one = program.scalar 1
  program.check %one, "always holds"
  program.branch %zero, ^never, ^done
^never:
  program.check %zero, "never reached"
  program.return
^done:
  program.return
}

// CHECK-LABEL: @views_compose
// CHECK: %[[X:.*]] = program.input
// CHECK: program.view %[[X]] at 12 : <8xf32> to <2xf32>
program.method @views_compose {
  %x = program.input "x" : <8xf32>
  %y = program.output "y" : <2xf32>
  %0 = program.view %x at 4 : <8xf32> to <4xf32>
  %1 = program.view %0 at 8 : <4xf32> to <2xf32>
  program.kernel "copy" ins(%1 : !program.buffer<2xf32>) outs(%y : !program.buffer<2xf32>)
  program.return
}
