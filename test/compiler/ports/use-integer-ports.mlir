// RUN: precast-opt %s --use-integer-ports='inputs=true outputs=true' | FileCheck %s

!t = tensor<4xf32>
!q = tensor<4x!quant.uniform<u8:f32, 0.5:3>>

// CHECK-LABEL: func.func @forward
// CHECK-SAME: (%arg0: tensor<4x!quant.uniform<u8:f32, 5.000000e-01:3>>
// CHECK-NEXT: %[[Y:.*]] = graph.add %arg0, %arg0
// CHECK-NEXT: return %[[Y]]
func.func @forward(%x: !t {graph.name = "x"}) -> (!t {graph.name = "y"}) {
  %0 = graph.quantize %x : (!t) -> !q
  %1 = graph.add %0, %0 : (!q, !q) -> !q
  %2 = graph.dequantize %1 : (!q) -> !t
  return %2 : !t
}
