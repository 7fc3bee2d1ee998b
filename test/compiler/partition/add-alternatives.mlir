// RUN: precast-opt %s --add-alternatives | FileCheck %s

!q = tensor<4x!quant.uniform<u8:f32, 0.5>>

module attributes {graph.backends = [#graph.backend<"qnn", "SM8650">,
                                     #graph.backend<"cpu", "x86-64">]} {
  // The CPU has the sine only in float, and only as a portable kernel.
  // CHECK: %[[Y:.*]] = graph.alternatives
  // CHECK-NEXT: graph.partition "qnn"
  // CHECK: } else {
  // CHECK-NEXT: graph.partition "cpu"
  // CHECK-NEXT: graph.dequantize %arg0
  // CHECK: }
  // CHECK-NEXT: graph.math sin
  // CHECK-NEXT: graph.partition "cpu"
  // CHECK-NEXT: graph.quantize
  // CHECK: return %[[Y]]
  func.func @forward(%x: !q) -> !q {
    %y = graph.partition "qnn" -> !q {
      %0 = graph.math sin %x : (!q) -> !q
      graph.yield %0 : !q
    }
    return %y : !q
  }
}
