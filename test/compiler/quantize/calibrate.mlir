// RUN: rm -rf %t && mkdir %t
// RUN: %python %S/Inputs/write_sample.py %t/a.npz x 1 -2
// RUN: %python %S/Inputs/write_sample.py %t/b.npz x 3 0.5
// RUN: precast-opt %s --precast-quantize=calibration=%t | FileCheck %s

!t = tensor<2xf32>

// The input spans -2 to 3. The sum takes the clamp's range, 0 to 6, which then
// has nothing left to do.
// CHECK: graph.quantize {{.*}}<u8:f32, 0.0196{{[0-9]*}}:102>
// CHECK-NEXT: graph.add {{.*}} -> tensor<2x!quant.uniform<u8:f32, 0.0235{{[0-9]*}}>>
// CHECK-NEXT: graph.dequantize
func.func @forward(%x: !t {graph.name = "x"}) -> !t {
  %0 = graph.add %x, %x : (!t, !t) -> !t
  %1 = graph.clamp %0 {min = 0.0 : f32, max = 100.0 : f32} : (!t) -> !t
  return %1 : !t
}
