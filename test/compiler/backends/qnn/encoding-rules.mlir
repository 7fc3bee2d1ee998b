// RUN: precast-opt %s --precast-place --apply-encodings | FileCheck %s

// The range that calibration saw does not decide a sigmoid's encoding.
// CHECK: graph.sigmoid {{.*}} -> tensor<2x!quant.uniform<u8:f32, 3.906250e-03>>
module attributes {graph.backends = [#graph.backend<"qnn", "">]} {
  func.func @forward(%x: tensor<2xf32>) -> tensor<2xf32> {
    %0 = graph.range %x {min = -1.0 : f32, max = 0.0 : f32} : tensor<2xf32>
    %1 = graph.sigmoid %0 : (tensor<2xf32>) -> tensor<2xf32>
    %2 = graph.range %1 {min = 0.25 : f32, max = 0.5 : f32} : tensor<2xf32>
    return %2 : tensor<2xf32>
  }
}
