// RUN: rm -rf %t && mkdir %t
// RUN: %python %S/Inputs/write_sample.py %t/a.npz x 1 -2
// RUN: %python %S/Inputs/write_sample.py %t/b.npz x 3 0.5
// RUN: precast-opt %s --calibrate=data=%t | FileCheck %s
// RUN: precast-opt %s --precast-quantize=calibration=%t | FileCheck %s --check-prefix=STAGE

!t = tensor<2xf32>

// The sum needs no range of its own, since it takes the clamp's.
// CHECK: graph.range %arg0 {max = 3.000000e+00 : f32, min = -2.000000e+00 : f32}
// CHECK-NEXT: graph.add
// CHECK-NEXT: graph.clamp
// CHECK-NEXT: graph.range %{{.*}} {max = 6.000000e+00 : f32, min = 0.000000e+00 : f32}

// STAGE: graph.quantize
// STAGE-NEXT: graph.add
// STAGE-NEXT: graph.dequantize
func.func @forward(%x: !t {graph.name = "x"}) -> !t {
  %0 = graph.add %x, %x : (!t, !t) -> !t
  %1 = graph.clamp %0 {min = 0.0 : f32, max = 100.0 : f32} : (!t) -> !t
  return %1 : !t
}
