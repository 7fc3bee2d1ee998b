// RUN: precast-opt %s --pin-nodes='pins=a/*=portable,a/?=cpu,b*=cpu' | FileCheck %s
// RUN: precast-opt %s --pin-nodes='pins=gone=cpu,a/long=cpu again' | FileCheck %s --check-prefix=AGAIN
// RUN: not precast-opt %s --pin-nodes=pins=gone=cpu 2>&1 | FileCheck %s --check-prefix=GONE

!t = tensor<4xf32>
!q = tensor<4x!quant.uniform<u8:f32, 0.5>>

// GONE: --pin gone=cpu: no node matches "gone"
module attributes {graph.backends = [#graph.backend<"cpu", "x86-64">]} {
  func.func @forward(%x: !t) {
    // The last match wins.
    // CHECK: graph.tanh %arg0 {graph.pinned = "cpu"}
    %0 = graph.tanh %x : (!t) -> !t loc("a/1")
    // CHECK: graph.sqrt %arg0 {graph.pinned = "portable"}
    // AGAIN: graph.sqrt %arg0 {graph.pinned = "cpu"}
    %1 = graph.sqrt %x : (!t) -> !t loc(fused["c", "a/long"])
    // AGAIN: graph.quantize %arg0 :
    %2 = graph.quantize %x : (!t) -> !q loc("a/long")
    // A pattern that is a node's name means only that node.
    // CHECK: graph.sigmoid %arg0 {graph.pinned = "cpu"}
    %3 = graph.sigmoid %x : (!t) -> !t loc("b*")
    // CHECK: graph.silu %arg0 :
    %4 = graph.silu %x : (!t) -> !t loc("bc")
    return
  }
}
