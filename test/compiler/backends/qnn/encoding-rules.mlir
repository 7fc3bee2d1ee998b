// RUN: precast-opt %s --precast-place --precast-quantize=encodings=%S/../../quantize/Inputs/sigmoid.json | FileCheck %s

// The range that calibration saw does not decide a sigmoid's encoding.
// CHECK: graph.sigmoid {{.*}} -> tensor<2x!quant.uniform<u8:f32, 3.906250e-03>>
module attributes {graph.backends = [#graph.backend<"qnn", "">]} {
  func.func @forward(%x: tensor<2xf32>) -> tensor<2xf32> {
    %0 = graph.sigmoid %x : (tensor<2xf32>) -> tensor<2xf32>
    return %0 : tensor<2xf32>
  }
}
