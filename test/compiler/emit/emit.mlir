// RUN: rm -rf %t && mkdir %t
// RUN: precast-opt %s --precast-plan --precast-emit=path=%t/model.precast -o /dev/null
// RUN: precast inspect %t/model.precast --json | FileCheck %s
// RUN: precast-run %t/model.precast | FileCheck %s --check-prefix=OUTPUT
// RUN: not precast-opt %s --precast-emit=path=%t/early.precast 2>&1 | FileCheck %s --check-prefix=EARLY
// RUN: ls %t | FileCheck %s --check-prefix=FILES --match-full-lines --implicit-check-not=early

!t = tensor<16xf32>

// A header and one copy of the two equal constants.
// CHECK: "weights_bytes": 128
// OUTPUT: y: float32 [16], min 4, max 4
// EARLY: must be lowered and planned before it is emitted
// FILES: model.precast
// FILES-NEXT: model.weights
func.func @forward() -> (!t {graph.name = "y"}) {
  %0 = graph.constant dense<2.0> : !t
  %1 = graph.constant dense<2.0> : tensor<4x4xf32>
  %2 = graph.reshape %1 : (tensor<4x4xf32>) -> !t
  %3 = graph.add %0, %2 : (!t, !t) -> !t
  return %3 : !t
}
