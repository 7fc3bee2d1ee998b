// RUN: precast-opt %s --qnn-hoist-relabelings | FileCheck %s

!q = tensor<2x!quant.uniform<u8:f32, 0.5>>

// CHECK: graph.cast %arg0
// CHECK-NEXT: %[[RESULT:.*]] = graph.partition "qnn" -> tensor<2x!quant
// CHECK-NEXT: graph.tanh
// CHECK-NEXT: graph.yield
// CHECK: graph.cast %[[RESULT]]
func.func @forward(%x: tensor<2xui8>) -> tensor<2xui8> {
  %y = graph.partition "qnn" -> tensor<2xui8> {
    %0 = graph.cast %x : (tensor<2xui8>) -> !q
    %1 = graph.tanh %0 : (!q) -> !q
    %2 = graph.cast %1 : (!q) -> tensor<2xui8>
    graph.yield %2 : tensor<2xui8>
  }
  return %y : tensor<2xui8>
}
