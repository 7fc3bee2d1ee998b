// RUN: precast-opt %s --convert-to-program | FileCheck %s

!t = tensor<4xf32>

// A delegate that is also called with no alternative is not optional.
// CHECK: program.delegate @spare "npu" {is_optional}
// CHECK: program.delegate @needed "npu" dense
program.delegate @spare "npu" dense<0> : tensor<1xi8>
program.delegate @needed "npu" dense<0> : tensor<1xi8>

// CHECK: %[[SPARE:.*]] = program.is_available @spare
// CHECK-NEXT: %[[NEEDED:.*]] = program.is_available @needed
// CHECK-NEXT: %[[BOTH:.*]] = program.compute min %[[SPARE]], %[[NEEDED]]
// CHECK-NEXT: program.branch %[[BOTH]], ^bb1, ^bb2
// CHECK: program.call @needed[0] {{.*}} outs(%[[Y:[0-9]+]]
// CHECK: ^bb2:
// CHECK-NEXT: program.call @needed[1] {{.*}} outs(%[[Y]]
func.func @forward(%x: !t) -> !t {
  %y = graph.alternatives -> !t {
    %0 = graph.dispatch @spare[0](%x) : (!t) -> !t
    %1 = graph.dispatch @needed[0](%0) : (!t) -> !t
    graph.yield %1 : !t
  } else {
    %0 = graph.dispatch @needed[1](%x) : (!t) -> !t
    graph.yield %0 : !t
  }
  return %y : !t
}
