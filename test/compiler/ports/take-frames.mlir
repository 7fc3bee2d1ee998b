// RUN: precast-opt %s --take-frames='input=bgra mean=1,2,3 scale=0.5' | FileCheck %s

// CHECK-LABEL: func.func @forward
// CHECK-SAME: tensor<1x8x6x4x!quant.uniform<u8:f32, 1.000000e+00>> {graph.name = "image", graph.pixel_format = "bgra"}
// CHECK: graph.slice {{.*}}steps = array<i64: 1, 1, 1, -1>
// CHECK: graph.dequantize
// CHECK: graph.transpose {{.*}}tensor<1x3x8x6xf32>
func.func @forward(%x: tensor<1x3x8x6xf32> {graph.name = "image"})
    -> (tensor<1x3x8x6xf32> {graph.name = "y"}) {
  return %x : tensor<1x3x8x6xf32>
}
