// RUN: precast-opt %s | precast-opt | FileCheck %s

!in = !quant.uniform<u8:f32, 0.5:128>
!out = !quant.uniform<u8:f32, 0.25>
!unit = !quant.uniform<u8:f32, 0.00390625>
!weights = tensor<3x3x3x2x!quant.uniform<i8:f32:3, {0.5, 0.25}>>
!bias = tensor<2x!quant.uniform<i32:f32:0, {0.25, 0.125}>>

// CHECK-LABEL: qnn.graph @quantized(%{{.*}}: tensor<1x8x8x3xf32>) -> tensor<1x4x4x2xf32> attributes {soc = "SM8650"}
// CHECK: qnn.static : tensor<3x3x3x2x!quant.uniform<i8:f32:3,
// CHECK: qnn.Conv2d
// CHECK: operation_ = #qnn.neuron<HARD_SIGMOID>
qnn.graph @quantized(%x: tensor<1x8x8x3xf32>) -> tensor<1x4x4x2xf32> attributes {soc = "SM8650"} {
  %w = qnn.static : !weights
  %b = qnn.static : !bias
  %0 = qnn.Quantize %x : (tensor<1x8x8x3xf32>) -> tensor<1x8x8x3x!in>
  %1 = qnn.Conv2d %0, %w, %b {stride = array<i64: 2, 2>, dilation = array<i64: 1, 1>, group = 1, pad_amount = dense<1> : tensor<2x2xi64>}
      : (tensor<1x8x8x3x!in>, !weights, !bias) -> tensor<1x4x4x2x!out>
  %2 = qnn.ElementWiseNeuron %1 {operation_ = #qnn.neuron<HARD_SIGMOID>, alpha = 0.25 : f32, beta = 0.5 : f32}
      : (tensor<1x4x4x2x!out>) -> tensor<1x4x4x2x!unit>
  %3 = qnn.Convert %2 : (tensor<1x4x4x2x!unit>) -> tensor<1x4x4x2x!out>
  %4 = qnn.Dequantize %3 : (tensor<1x4x4x2x!out>) -> tensor<1x4x4x2xf32>
  qnn.return %4 : tensor<1x4x4x2xf32>
}

// CHECK-LABEL: @linear
// CHECK: qnn.DepthWiseConv2d
// CHECK: qnn.FullyConnected
// CHECK: qnn.MatMul
func.func @linear(%image: tensor<1x5x5x2xf32>, %filter: tensor<3x3x1x4xf32>, %w: tensor<6x2xf32>, %a: tensor<7x3x2xf32>, %b: tensor<1x5x3xf32>) {
  %0 = qnn.DepthWiseConv2d %image, %filter {stride = array<i64: 1, 1>, dilation = array<i64: 2, 1>, pad_amount = dense<[[0, 1], [0, 0]]> : tensor<2x2xi64>}
      : (tensor<1x5x5x2xf32>, tensor<3x3x1x4xf32>) -> tensor<1x2x3x4xf32>
  %1 = qnn.FullyConnected %image, %w {keep_dims = false} : (tensor<1x5x5x2xf32>, tensor<6x2xf32>) -> tensor<25x6xf32>
  %2 = qnn.MatMul %a, %b {transpose_in0 = true, transpose_in1 = true} : (tensor<7x3x2xf32>, tensor<1x5x3xf32>) -> tensor<7x2x5xf32>
  return
}

// CHECK-LABEL: @reductions
// CHECK: rounding_mode = #qnn.rounding_mode<CEIL>
// CHECK: qnn.ReduceMean
func.func @reductions(%x: tensor<1x5x5x2xf32>) {
  %0 = qnn.PoolMax2d %x {filter_size = array<i64: 2, 2>, stride = array<i64: 2, 2>, pad_amount = dense<0> : tensor<2x2xi64>, rounding_mode = #qnn.rounding_mode<CEIL>}
      : (tensor<1x5x5x2xf32>) -> tensor<1x3x3x2xf32>
  %1 = qnn.ReduceMean %x {axes = array<i64: 1, 2>, keep_dims = false} : (tensor<1x5x5x2xf32>) -> tensor<1x2xf32>
  %2 = qnn.Softmax %1 {axis = 1, beta = 1.0 : f32} : (tensor<1x2xf32>) -> tensor<1x2xf32>
  return
}

// CHECK-LABEL: @movement
// CHECK: qnn.StridedSlice
// CHECK: scheme = #qnn.scheme<CONSTANT>
func.func @movement(%x: tensor<2x5xf32>) {
  %0 = qnn.StridedSlice %x {ranges = dense<[[0, 2, 1], [4, -1, -2]]> : tensor<2x3xi64>} : (tensor<2x5xf32>) -> tensor<2x3xf32>
  %1 = qnn.Pad %x {scheme = #qnn.scheme<CONSTANT>, pad_amount = dense<[[1, 0], [2, 3]]> : tensor<2x2xi64>, pad_constant_value = 0.0 : f32}
      : (tensor<2x5xf32>) -> tensor<3x10xf32>
  %2 = qnn.Concat %x, %0 {axis = 1} : (tensor<2x5xf32>, tensor<2x3xf32>) -> tensor<2x8xf32>
  return
}
