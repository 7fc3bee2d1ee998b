// RUN: precast-opt %s --apply-backend-rewrites | FileCheck %s

!t = tensor<4xf32>

module attributes {graph.backends = [#graph.backend<"qnn", "SM8650">]} {
  // Only what is pinned to the CPU is spared.
  // CHECK: %[[FIRST:.*]] = graph.silu %arg0 {graph.pinned = "portable"}
  // CHECK-NEXT: %[[SECOND:.*]] = graph.silu %[[FIRST]] {graph.pinned = "portable"}
  // CHECK-NEXT: graph.sigmoid %[[SECOND]]
  func.func @forward(%x: !t) -> !t {
    %unused = graph.tanh %x {graph.pinned = "portable"} : (!t) -> !t
    %0 = graph.silu %x {graph.pinned = "portable"} : (!t) -> !t
    %1 = graph.silu %0 {graph.pinned = "portable"} : (!t) -> !t
    %2 = graph.silu %1 {graph.pinned = "qnn"} : (!t) -> !t
    return %2 : !t
  }
}
