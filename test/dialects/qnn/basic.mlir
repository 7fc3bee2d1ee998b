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

// CHECK: qnn.TransposeConv2d %
func.func @transpose_conv2d(%x0: tensor<1x4x4x2xf32>, %x1: tensor<3x3x2x5xf32>) {
  %0 = qnn.TransposeConv2d %x0, %x1 {stride = array<i64: 2, 2>, pad_amount = dense<1> : tensor<2x2xi64>, group = 1, output_padding = array<i64: 1, 0>}
      : (tensor<1x4x4x2xf32>, tensor<3x3x2x5xf32>) -> tensor<1x8x7x5xf32>
  return
}

// CHECK: qnn.ElementWiseLess %
func.func @element_wise_less(%x0: tensor<2x3xi32>, %x1: tensor<1x3xi32>) {
  %0 = qnn.ElementWiseLess %x0, %x1
      : (tensor<2x3xi32>, tensor<1x3xi32>) -> tensor<2x3xi1>
  return
}

// CHECK: qnn.ElementWiseAnd %
func.func @element_wise_and(%x0: tensor<2xi1>, %x1: tensor<2xi1>) {
  %0 = qnn.ElementWiseAnd %x0, %x1
      : (tensor<2xi1>, tensor<2xi1>) -> tensor<2xi1>
  return
}

// CHECK: qnn.ElementWiseSelect %
func.func @element_wise_select(%x0: tensor<2x1xi1>, %x1: tensor<2x3x!quant.uniform<u8:f32, 0.5>>, %x2: tensor<1x1x!quant.uniform<u8:f32, 0.25>>) {
  %0 = qnn.ElementWiseSelect %x0, %x1, %x2
      : (tensor<2x1xi1>, tensor<2x3x!quant.uniform<u8:f32, 0.5>>, tensor<1x1x!quant.uniform<u8:f32, 0.25>>) -> tensor<2x3x!quant.uniform<u8:f32, 0.5>>
  return
}

// CHECK: qnn.Prelu %
func.func @prelu(%x0: tensor<2x3xf32>, %x1: tensor<3xf32>) {
  %0 = qnn.Prelu %x0, %x1
      : (tensor<2x3xf32>, tensor<3xf32>) -> tensor<2x3xf32>
  return
}

// CHECK: qnn.Cast %
func.func @cast(%x0: tensor<2xi64>) {
  %0 = qnn.Cast %x0
      : (tensor<2xi64>) -> tensor<2xi32>
  return
}

// CHECK: qnn.LogSoftmax %
func.func @log_softmax(%x0: tensor<2x3xf32>) {
  %0 = qnn.LogSoftmax %x0 {axis = 1, beta = 1.0 : f32}
      : (tensor<2x3xf32>) -> tensor<2x3xf32>
  return
}

// CHECK: qnn.LayerNorm %
func.func @layer_norm(%x0: tensor<2x3xf32>, %x1: tensor<3xf32>, %x2: tensor<3xf32>) {
  %0 = qnn.LayerNorm %x0, %x1, %x2 {epsilon = 1.0e-5 : f32, axes = array<i64: 1>}
      : (tensor<2x3xf32>, tensor<3xf32>, tensor<3xf32>) -> tensor<2x3xf32>
  return
}

// CHECK: qnn.RmsNorm %
func.func @rms_norm(%x0: tensor<2x3xf32>, %x1: tensor<3xf32>) {
  %0 = qnn.RmsNorm %x0, %x1 {epsilon = 1.0e-5 : f32, axes = array<i64: 1>}
      : (tensor<2x3xf32>, tensor<3xf32>) -> tensor<2x3xf32>
  return
}

// CHECK: qnn.GroupNorm %
func.func @group_norm(%x0: tensor<1x2x2x6xf32>, %x1: tensor<6xf32>, %x2: tensor<6xf32>) {
  %0 = qnn.GroupNorm %x0, %x1, %x2 {epsilon = 1.0e-5 : f32, group = 3}
      : (tensor<1x2x2x6xf32>, tensor<6xf32>, tensor<6xf32>) -> tensor<1x2x2x6xf32>
  return
}

// CHECK: qnn.InstanceNorm %
func.func @instance_norm(%x0: tensor<1x2x2x6xf32>, %x1: tensor<6xf32>, %x2: tensor<6xf32>) {
  %0 = qnn.InstanceNorm %x0, %x1, %x2 {epsilon = 1.0e-5 : f32}
      : (tensor<1x2x2x6xf32>, tensor<6xf32>, tensor<6xf32>) -> tensor<1x2x2x6xf32>
  return
}

// CHECK: qnn.Batchnorm %
func.func @batchnorm(%x0: tensor<2x6xf32>, %x1: tensor<6xf32>, %x2: tensor<6xf32>) {
  %0 = qnn.Batchnorm %x0, %x1, %x2
      : (tensor<2x6xf32>, tensor<6xf32>, tensor<6xf32>) -> tensor<2x6xf32>
  return
}

// CHECK: qnn.ReduceMax %
func.func @reduce_max(%x0: tensor<2x3xi32>) {
  %0 = qnn.ReduceMax %x0 {axes = array<i64: 0>, keep_dims = false}
      : (tensor<2x3xi32>) -> tensor<3xi32>
  return
}

// CHECK: qnn.Argmax %
func.func @argmax(%x0: tensor<2x3xf32>) {
  %0 = qnn.Argmax %x0 {axis = 0, keep_dims = true}
      : (tensor<2x3xf32>) -> tensor<1x3xi32>
  return
}

// CHECK: qnn.TopK %
func.func @top_k(%x0: tensor<2x5xf32>) {
  %0:2 = qnn.TopK %x0 {k = 2, largest = true}
      : (tensor<2x5xf32>) -> (tensor<2x2xf32>, tensor<2x2xi32>)
  return
}

// CHECK: qnn.Pack %
func.func @pack(%x0: tensor<2x3xf32>, %x1: tensor<2x3xf32>) {
  %0 = qnn.Pack %x0, %x1 {axis = 1}
      : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x2x3xf32>
  return
}

// CHECK: qnn.UnPack %
func.func @un_pack(%x0: tensor<2x3xf32>) {
  %0:2 = qnn.UnPack %x0 {axis = 0}
      : (tensor<2x3xf32>) -> (tensor<3xf32>, tensor<3xf32>)
  return
}

// CHECK: qnn.Split %
func.func @split(%x0: tensor<2x5xf32>) {
  %0:2 = qnn.Split %x0 {axis = 1, split_index = array<i64: 2>}
      : (tensor<2x5xf32>) -> (tensor<2x2xf32>, tensor<2x3xf32>)
  return
}

// CHECK: qnn.Tile %
func.func @tile(%x0: tensor<1x3xf32>) {
  %0 = qnn.Tile %x0 {multiples = array<i64: 4, 2>}
      : (tensor<1x3xf32>) -> tensor<4x6xf32>
  return
}

// CHECK: qnn.Gather %
func.func @gather(%x0: tensor<2x5xf32>, %x1: tensor<3x4xi32>) {
  %0 = qnn.Gather %x0, %x1 {axis = 1}
      : (tensor<2x5xf32>, tensor<3x4xi32>) -> tensor<2x3x4xf32>
  return
}

// CHECK: qnn.GatherElements %
func.func @gather_elements(%x0: tensor<2x5xf32>, %x1: tensor<2x7xi32>) {
  %0 = qnn.GatherElements %x0, %x1 {axis = 1}
      : (tensor<2x5xf32>, tensor<2x7xi32>) -> tensor<2x7xf32>
  return
}

// CHECK: qnn.ScatterNd %
func.func @scatter_nd(%x0: tensor<4x5xf32>, %x1: tensor<3x1xi32>, %x2: tensor<3x5xf32>) {
  %0 = qnn.ScatterNd %x0, %x1, %x2 {reduction = #qnn.reduction<ADD>}
      : (tensor<4x5xf32>, tensor<3x1xi32>, tensor<3x5xf32>) -> tensor<4x5xf32>
  return
}

// CHECK: qnn.ResizeBilinear %
func.func @resize_bilinear(%x0: tensor<1x2x2x3xf32>) {
  %0 = qnn.ResizeBilinear %x0 {align_corners = true, half_pixel_centers = false}
      : (tensor<1x2x2x3xf32>) -> tensor<1x5x4x3xf32>
  return
}

// CHECK: qnn.DepthToSpace %
func.func @depth_to_space(%x0: tensor<1x2x2x12xf32>) {
  %0 = qnn.DepthToSpace %x0 {block_size = array<i64: 2, 3>, mode = #qnn.mode<CRD>}
      : (tensor<1x2x2x12xf32>) -> tensor<1x4x6x2xf32>
  return
}

// CHECK: qnn.SpaceToDepth %
func.func @space_to_depth(%x0: tensor<1x4x6x2xf32>) {
  %0 = qnn.SpaceToDepth %x0 {block_size = array<i64: 2, 3>, mode = #qnn.mode<CRD>}
      : (tensor<1x4x6x2xf32>) -> tensor<1x2x2x12xf32>
  return
}

// CHECK: qnn.StridedSlice %
func.func @strided_slice(%x0: tensor<4x5xf32>) {
  %0 = qnn.StridedSlice %x0 {ranges = dense<[[1, 2, 1], [2, 0, 1]]> : tensor<2x3xi64>, end_mask = 2 : i32, shrink_axes = 1 : i32, new_axes_mask = 2 : i32}
      : (tensor<4x5xf32>) -> tensor<3x1xf32>
  return
}

// CHECK-LABEL: qnn.graph @tensors(%{{.*}}: tensor<4xf32> {qnn.dynamic = array<i1: true>, qnn.name = "state"})
// CHECK-SAME: {qnn.updates = 0 : i64}
// CHECK: value = dense<1.0
// CHECK: bits = 4
// CHECK: #qnn.block<extents = [1, 4]
// CHECK: #qnn.expansion<axis = 0
qnn.graph @tensors(%x: tensor<4xf32> {qnn.name = "state", qnn.dynamic = array<i1: true>}) -> (tensor<4xf32> {qnn.updates = 0}) attributes {soc = "SM8650"} {
  %owned = qnn.static {value = dense<1.0> : tensor<4xf32>} : tensor<4xf32>
  %narrow = qnn.static {bits = 4 : i32} : tensor<8x!quant.uniform<i8:f32, 0.5>>
  %blocks = qnn.static {encoding = #qnn.block<extents = [1, 4], scales = [0.5, 0.25], offsets = [0, -1]>} : tensor<1x6xi8>
  %lpbq = qnn.static {bits = 4 : i32, encoding = #qnn.expansion<axis = 0, scales = [0.5, 0.25], multipliers = [1, 16, 3, 8]>} : tensor<2x64xi8>
  %0 = qnn.ElementWiseAdd %x, %owned : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  %1 = qnn.Relu %0 {qnn.name = "next"} : (tensor<4xf32>) -> tensor<4xf32>
  qnn.return %1 : tensor<4xf32>
}
