// RUN: precast-opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{expected QNN tensors as inputs, found 'tensor<2xf64>'}}
qnn.graph @no_such_data_type(%x: tensor<2xf64>) attributes {soc = "SM8650"} {
  qnn.return
}

// -----

qnn.graph @foreign_op(%x: tensor<2xf32>) attributes {soc = "SM8650"} {
  // expected-error @+1 {{cannot be in a QNN graph}}
  %0 = graph.tanh %x : (tensor<2xf32>) -> tensor<2xf32>
  qnn.return
}

// -----

qnn.graph @wrong_outputs(%x: tensor<2xf32>) -> tensor<3xf32> attributes {soc = "SM8650"} {
  // expected-error @+1 {{expected values of types}}
  qnn.return %x : tensor<2xf32>
}

// -----

func.func @static_outside_a_graph() {
  // expected-error @+1 {{expects parent op 'qnn.graph'}}
  %0 = qnn.static : tensor<2xf32>
  return
}

// -----

func.func @empty_tensor(%x: tensor<0xf32>) {
  // expected-error @+1 {{must be QNN tensor}}
  %0 = qnn.Relu %x
      : (tensor<0xf32>) -> tensor<0xf32>
  return
}

// -----

func.func @extent_beyond_32_bits(%x: tensor<2147483648xf32>) {
  // expected-error @+1 {{must be QNN tensor}}
  %0 = qnn.Relu %x
      : (tensor<2147483648xf32>) -> tensor<2147483648xf32>
  return
}

// -----

func.func @plain_integers(%x: tensor<2xi8>) {
  // expected-error @+1 {{must be QNN tensor of f32, or of 8 or 16 bits with one encoding}}
  %0 = qnn.Relu %x
      : (tensor<2xi8>) -> tensor<2xi8>
  return
}

// -----

func.func @per_channel_quantize(%x: tensor<2xf32>) {
  // expected-error @+1 {{must be QNN tensor of 8 or 16 bits with one encoding}}
  %0 = qnn.Quantize %x
      : (tensor<2xf32>) -> tensor<2x!quant.uniform<i8:f32:0, {0.5, 0.25}>>
  return
}

// -----

func.func @quantize_twice(%x: tensor<2x!quant.uniform<u8:f32, 0.5>>) {
  // expected-error @+1 {{must be QNN tensor of f32}}
  %0 = qnn.Quantize %x
      : (tensor<2x!quant.uniform<u8:f32, 0.5>>) -> tensor<2x!quant.uniform<u8:f32, 0.5>>
  return
}

// -----

func.func @mixed_precision(%x: tensor<2xf32>, %w: tensor<2x!quant.uniform<u8:f32, 0.5>>) {
  // expected-error @+1 {{expected tensors that are all fixed-point or all of one type}}
  %0 = qnn.ElementWiseAdd %x, %w
      : (tensor<2xf32>, tensor<2x!quant.uniform<u8:f32, 0.5>>) -> tensor<2x!quant.uniform<u8:f32, 0.5>>
  return
}

// -----

func.func @unequal_ranks(%x: tensor<2xf32>, %w: tensor<1x2xf32>) {
  // expected-error @+1 {{have same rank}}
  %0 = qnn.ElementWiseAdd %x, %w
      : (tensor<2xf32>, tensor<1x2xf32>) -> tensor<1x2xf32>
  return
}

// -----

func.func @no_broadcast(%x: tensor<2xf32>, %w: tensor<3xf32>) {
  // expected-error @+1 {{operands don't have broadcast-compatible shapes}}
  %0 = qnn.ElementWiseAdd %x, %w
      : (tensor<2xf32>, tensor<3xf32>) -> tensor<3xf32>
  return
}

// -----

func.func @unary_shape(%x: tensor<2xf32>) {
  // expected-error @+1 {{requires the same shape}}
  %0 = qnn.Relu %x
      : (tensor<2xf32>) -> tensor<3xf32>
  return
}

// -----

func.func @crossed_bounds(%x: tensor<2xf32>) {
  // expected-error @+1 {{expected min_value to be at most max_value}}
  %0 = qnn.ReluMinMax %x {min_value = 1.0 : f32, max_value = 0.0 : f32}
      : (tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @sigmoid_encoding(%x: tensor<2x!quant.uniform<u8:f32, 0.5>>) {
  // expected-error @+1 {{fixes the result's scale at 1/256 and its zero point at 0}}
  %0 = qnn.Sigmoid %x
      : (tensor<2x!quant.uniform<u8:f32, 0.5>>) -> tensor<2x!quant.uniform<u8:f32, 0.5>>
  return
}

// -----

func.func @tanh_encoding(%x: tensor<2x!quant.uniform<u16:f32, 0.5>>) {
  // expected-error @+1 {{scale at 1/32768 and its zero point at 32768}}
  %0 = qnn.Tanh %x
      : (tensor<2x!quant.uniform<u16:f32, 0.5>>) -> tensor<2x!quant.uniform<u16:f32, 0.000030517578125>>
  return
}

// -----

func.func @hard_sigmoid_encoding(%x: tensor<2x!quant.uniform<u8:f32, 0.5>>) {
  // expected-error @+1 {{scale at 1/256}}
  %0 = qnn.ElementWiseNeuron %x {operation_ = #qnn.neuron<HARD_SIGMOID>, alpha = 0.2 : f32, beta = 0.5 : f32}
      : (tensor<2x!quant.uniform<u8:f32, 0.5>>) -> tensor<2x!quant.uniform<u8:f32, 0.5>>
  return
}

// -----

func.func @softmax_encoding(%x: tensor<2x!quant.uniform<u8:f32, 0.5>>) {
  // expected-error @+1 {{scale at 1/255}}
  %0 = qnn.Softmax %x {axis = 0, beta = 1.0 : f32}
      : (tensor<2x!quant.uniform<u8:f32, 0.5>>) -> tensor<2x!quant.uniform<u8:f32, 0.5>>
  return
}

// -----

func.func @softmax_axis(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{expected the last axis of [2, 3], found axis 0}}
  %0 = qnn.Softmax %x {axis = 0, beta = 1.0 : f32}
      : (tensor<2x3xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @conv_rank(%x: tensor<1x4x2xf32>, %w: tensor<1x1x2x2xf32>) {
  // expected-error @+1 {{must be rank 4}}
  %0 = qnn.Conv2d %x, %w {stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>, pad_amount = dense<0> : tensor<2x2xi64>, group = 1}
      : (tensor<1x4x2xf32>, tensor<1x1x2x2xf32>) -> tensor<1x4x2xf32>
  return
}

// -----

func.func @conv_groups(%x: tensor<1x4x4x2xf32>, %w: tensor<1x1x2x2xf32>) {
  // expected-error @+1 {{cannot apply weights of [1, 1, 2, 2] to [1, 4, 4, 2] in 2 groups}}
  %0 = qnn.Conv2d %x, %w {stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>, pad_amount = dense<0> : tensor<2x2xi64>, group = 2}
      : (tensor<1x4x4x2xf32>, tensor<1x1x2x2xf32>) -> tensor<1x4x4x2xf32>
  return
}

// -----

func.func @depthwise_channels(%x: tensor<1x4x4x2xf32>, %w: tensor<1x1x1x3xf32>) {
  // expected-error @+1 {{cannot apply weights of [1, 1, 1, 3] to [1, 4, 4, 2] in 2 groups}}
  %0 = qnn.DepthWiseConv2d %x, %w {stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>, pad_amount = dense<0> : tensor<2x2xi64>}
      : (tensor<1x4x4x2xf32>, tensor<1x1x1x3xf32>) -> tensor<1x4x4x3xf32>
  return
}

// -----

func.func @conv_stride(%x: tensor<1x4x4x2xf32>, %w: tensor<1x1x2x2xf32>) {
  // expected-error @+1 {{expected strides from 1}}
  %0 = qnn.Conv2d %x, %w {stride = array<i64: 0, 1>, dilation = array<i64: 1, 1>, pad_amount = dense<0> : tensor<2x2xi64>, group = 1}
      : (tensor<1x4x4x2xf32>, tensor<1x1x2x2xf32>) -> tensor<1x4x4x2xf32>
  return
}

// -----

func.func @conv_result(%x: tensor<1x4x4x2xf32>, %w: tensor<1x1x2x2xf32>) {
  // expected-error @+1 {{expected a result of shape [1, 2, 4, 2], found [1, 4, 4, 2]}}
  %0 = qnn.Conv2d %x, %w {stride = array<i64: 2, 1>, dilation = array<i64: 1, 1>, pad_amount = dense<0> : tensor<2x2xi64>, group = 1}
      : (tensor<1x4x4x2xf32>, tensor<1x1x2x2xf32>) -> tensor<1x4x4x2xf32>
  return
}

// -----

func.func @fully_connected_depth(%x: tensor<1x4xf32>, %w: tensor<4x2xf32>) {
  // expected-error @+1 {{cannot apply weights of [4, 2] to [1, 4]}}
  %0 = qnn.FullyConnected %x, %w {keep_dims = true}
      : (tensor<1x4xf32>, tensor<4x2xf32>) -> tensor<1x2xf32>
  return
}

// -----

func.func @fully_connected_result(%x: tensor<2x3x4xf32>, %w: tensor<2x4xf32>) {
  // expected-error @+1 {{expected a result of shape [6, 2]}}
  %0 = qnn.FullyConnected %x, %w {keep_dims = false}
      : (tensor<2x3x4xf32>, tensor<2x4xf32>) -> tensor<2x3x2xf32>
  return
}

// -----

func.func @bias_shape(%x: tensor<1x4xf32>, %w: tensor<2x4xf32>, %b: tensor<4xf32>) {
  // expected-error @+1 {{expected a bias of shape [2], found [4]}}
  %0 = qnn.FullyConnected %x, %w, %b {keep_dims = true}
      : (tensor<1x4xf32>, tensor<2x4xf32>, tensor<4xf32>) -> tensor<1x2xf32>
  return
}

// -----

func.func @weight_bits(%x: tensor<1x4x!quant.uniform<u8:f32, 0.5>>, %w: tensor<2x4x!quant.uniform<i32:f32, 0.5>>) {
  // expected-error @+1 {{the weights must have 4, 8 or 16 bits}}
  %0 = qnn.FullyConnected %x, %w {keep_dims = true}
      : (tensor<1x4x!quant.uniform<u8:f32, 0.5>>, tensor<2x4x!quant.uniform<i32:f32, 0.5>>) -> tensor<1x2x!quant.uniform<u8:f32, 0.5>>
  return
}

// -----

func.func @weight_axis(%x: tensor<1x2x!quant.uniform<u8:f32, 0.5>>, %w: tensor<2x2x!quant.uniform<i8:f32:1, {0.5, 0.25}>>) {
  // expected-error @+1 {{on axis 0, found axis 1}}
  %0 = qnn.FullyConnected %x, %w {keep_dims = true}
      : (tensor<1x2x!quant.uniform<u8:f32, 0.5>>, tensor<2x2x!quant.uniform<i8:f32:1, {0.5, 0.25}>>) -> tensor<1x2x!quant.uniform<u8:f32, 0.5>>
  return
}

// -----

func.func @bias_bits(%x: tensor<1x4x!quant.uniform<u8:f32, 0.5>>, %w: tensor<2x4x!quant.uniform<i8:f32:0, {0.5, 0.25}>>, %b: tensor<2x!quant.uniform<i8:f32, 0.25>>) {
  // expected-error @+1 {{the bias must be signed 32-bit fixed-point}}
  %0 = qnn.FullyConnected %x, %w, %b {keep_dims = true}
      : (tensor<1x4x!quant.uniform<u8:f32, 0.5>>, tensor<2x4x!quant.uniform<i8:f32:0, {0.5, 0.25}>>, tensor<2x!quant.uniform<i8:f32, 0.25>>) -> tensor<1x2x!quant.uniform<u8:f32, 0.5>>
  return
}

// -----

func.func @bias_zero_point(%x: tensor<1x4x!quant.uniform<u8:f32, 0.5>>, %w: tensor<2x4x!quant.uniform<i8:f32:0, {0.5, 0.25}>>, %b: tensor<2x!quant.uniform<i32:f32, 0.25:1>>) {
  // expected-error @+1 {{with zero point 0}}
  %0 = qnn.FullyConnected %x, %w, %b {keep_dims = true}
      : (tensor<1x4x!quant.uniform<u8:f32, 0.5>>, tensor<2x4x!quant.uniform<i8:f32:0, {0.5, 0.25}>>, tensor<2x!quant.uniform<i32:f32, 0.25:1>>) -> tensor<1x2x!quant.uniform<u8:f32, 0.5>>
  return
}

// -----

func.func @bias_scale(%x: tensor<1x4x!quant.uniform<u8:f32, 0.5>>, %w: tensor<2x4x!quant.uniform<i8:f32:0, {0.5, 0.25}>>, %b: tensor<2x!quant.uniform<i32:f32, 0.25>>) {
  // expected-error @+1 {{the bias scale of channel 1 must be the input's times the weights'}}
  %0 = qnn.FullyConnected %x, %w, %b {keep_dims = true}
      : (tensor<1x4x!quant.uniform<u8:f32, 0.5>>, tensor<2x4x!quant.uniform<i8:f32:0, {0.5, 0.25}>>, tensor<2x!quant.uniform<i32:f32, 0.25>>) -> tensor<1x2x!quant.uniform<u8:f32, 0.5>>
  return
}

// -----

func.func @matmul_depth(%x: tensor<2x3xf32>, %w: tensor<3x4xf32>) {
  // expected-error @+1 {{cannot multiply [2, 3] by [4, 3]}}
  %0 = qnn.MatMul %x, %w {transpose_in0 = false, transpose_in1 = true}
      : (tensor<2x3xf32>, tensor<3x4xf32>) -> tensor<2x4xf32>
  return
}

// -----

func.func @matmul_batch(%x: tensor<2x1x1xf32>, %w: tensor<3x1x1xf32>) {
  // expected-error @+1 {{cannot multiply [2, 1, 1] by [3, 1, 1]}}
  %0 = qnn.MatMul %x, %w {transpose_in0 = false, transpose_in1 = true}
      : (tensor<2x1x1xf32>, tensor<3x1x1xf32>) -> tensor<3x1x1xf32>
  return
}

// -----

func.func @matmul_result(%x: tensor<2x3xf32>, %w: tensor<4x3xf32>) {
  // expected-error @+1 {{expected a result of shape [2, 4]}}
  %0 = qnn.MatMul %x, %w {transpose_in0 = false, transpose_in1 = true}
      : (tensor<2x3xf32>, tensor<4x3xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @pool_window(%x: tensor<1x5x5x1xf32>) {
  // expected-error @+1 {{the window spans 9}}
  %0 = qnn.PoolMax2d %x {filter_size = array<i64: 9, 2>, stride = array<i64: 2, 2>, pad_amount = dense<0> : tensor<2x2xi64>, rounding_mode = #qnn.rounding_mode<FLOOR>}
      : (tensor<1x5x5x1xf32>) -> tensor<1x1x1x1xf32>
  return
}

// -----

func.func @pool_rounding(%x: tensor<1x5x5x1xf32>) {
  // expected-error @+1 {{expected a result of shape [1, 2, 2, 1]}}
  %0 = qnn.PoolAvg2d %x {filter_size = array<i64: 2, 2>, stride = array<i64: 2, 2>, pad_amount = dense<0> : tensor<2x2xi64>, rounding_mode = #qnn.rounding_mode<FLOOR>, count_pad_for_edges = false}
      : (tensor<1x5x5x1xf32>) -> tensor<1x3x3x1xf32>
  return
}

// -----

func.func @max_pool_encoding(%x: tensor<1x2x2x1x!quant.uniform<u8:f32, 0.5>>) {
  // expected-error @+1 {{to share an encoding}}
  %0 = qnn.PoolMax2d %x {filter_size = array<i64: 2, 2>, stride = array<i64: 2, 2>, pad_amount = dense<0> : tensor<2x2xi64>, rounding_mode = #qnn.rounding_mode<FLOOR>}
      : (tensor<1x2x2x1x!quant.uniform<u8:f32, 0.5>>) -> tensor<1x1x1x1x!quant.uniform<u8:f32, 0.25>>
  return
}

// -----

func.func @mean_axes(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{expected ascending axes of [2, 3], found [1, 0]}}
  %0 = qnn.ReduceMean %x {axes = array<i64: 1, 0>, keep_dims = true}
      : (tensor<2x3xf32>) -> tensor<1x1xf32>
  return
}

// -----

func.func @mean_result(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{expected a result of shape [2, 1]}}
  %0 = qnn.ReduceMean %x {axes = array<i64: 1>, keep_dims = true}
      : (tensor<2x3xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @reshape_count(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{cannot reshape [2, 3] to [5]}}
  %0 = qnn.Reshape %x
      : (tensor<2x3xf32>) -> tensor<5xf32>
  return
}

// -----

func.func @permutation(%x: tensor<2x2xf32>) {
  // expected-error @+1 {{[0, 0] is not a permutation}}
  %0 = qnn.Transpose %x {perm = array<i64: 0, 0>}
      : (tensor<2x2xf32>) -> tensor<2x2xf32>
  return
}

// -----

func.func @transpose_result(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{expected a result of shape [3, 2]}}
  %0 = qnn.Transpose %x {perm = array<i64: 1, 0>}
      : (tensor<2x3xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @concat_encoding(%x: tensor<2x!quant.uniform<u8:f32, 0.5>>, %w: tensor<2x!quant.uniform<u8:f32, 0.5:1>>) {
  // expected-error @+1 {{to share an encoding}}
  %0 = qnn.Concat %x, %w {axis = 0}
      : (tensor<2x!quant.uniform<u8:f32, 0.5>>, tensor<2x!quant.uniform<u8:f32, 0.5:1>>) -> tensor<4x!quant.uniform<u8:f32, 0.5>>
  return
}

// -----

func.func @concat_axis(%x: tensor<2xf32>, %w: tensor<2xf32>) {
  // expected-error @+1 {{there is no axis -1 in [4]}}
  %0 = qnn.Concat %x, %w {axis = -1}
      : (tensor<2xf32>, tensor<2xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @concat_part(%x: tensor<2x2xf32>, %w: tensor<2x3xf32>) {
  // expected-error @+1 {{[2, 3] is not a part of [4, 2] along axis 0}}
  %0 = qnn.Concat %x, %w {axis = 0}
      : (tensor<2x2xf32>, tensor<2x3xf32>) -> tensor<4x2xf32>
  return
}

// -----

func.func @concat_result(%x: tensor<2xf32>, %w: tensor<2xf32>) {
  // expected-error @+1 {{expected a result of shape [4]}}
  %0 = qnn.Concat %x, %w {axis = 0}
      : (tensor<2xf32>, tensor<2xf32>) -> tensor<5xf32>
  return
}

// -----

func.func @slice_rows(%x: tensor<4x4xf32>) {
  // expected-error @+1 {{expected a parameter of shape [2, 3], found [1, 3]}}
  %0 = qnn.StridedSlice %x {ranges = dense<[[0, 4, 1]]> : tensor<1x3xi64>}
      : (tensor<4x4xf32>) -> tensor<4x4xf32>
  return
}

// -----

func.func @slice_range(%x: tensor<4xf32>) {
  // expected-error @+1 {{the range [0, 5, 1] does not suit an axis of 4}}
  %0 = qnn.StridedSlice %x {ranges = dense<[[0, 5, 1]]> : tensor<1x3xi64>}
      : (tensor<4xf32>) -> tensor<5xf32>
  return
}

// -----

func.func @slice_result(%x: tensor<4xf32>) {
  // expected-error @+1 {{expected a result of shape [2]}}
  %0 = qnn.StridedSlice %x {ranges = dense<[[0, 4, 3]]> : tensor<1x3xi64>}
      : (tensor<4xf32>) -> tensor<1xf32>
  return
}

// -----

func.func @pad_rows(%x: tensor<4xf32>) {
  // expected-error @+1 {{expected a parameter of shape [1, 2], found [2]}}
  %0 = qnn.Pad %x {scheme = #qnn.scheme<CONSTANT>, pad_amount = dense<1> : tensor<2xi64>, pad_constant_value = 0.0 : f32}
      : (tensor<4xf32>) -> tensor<6xf32>
  return
}

// -----

func.func @negative_pad(%x: tensor<4xf32>) {
  // expected-error @+1 {{cannot pad by -1}}
  %0 = qnn.Pad %x {scheme = #qnn.scheme<CONSTANT>, pad_amount = dense<-1> : tensor<1x2xi64>, pad_constant_value = 0.0 : f32}
      : (tensor<4xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @pad_result(%x: tensor<4xf32>) {
  // expected-error @+1 {{expected a result of shape [6]}}
  %0 = qnn.Pad %x {scheme = #qnn.scheme<CONSTANT>, pad_amount = dense<1> : tensor<1x2xi64>, pad_constant_value = 0.0 : f32}
      : (tensor<4xf32>) -> tensor<5xf32>
  return
}

// -----

func.func @transposed_stride(%x0: tensor<1x4x4x2xf32>, %x1: tensor<3x3x2x5xf32>) {
  // expected-error @+1 {{expected stride to be 2 positive counts}}
  %0 = qnn.TransposeConv2d %x0, %x1 {stride = array<i64: 0, 2>, pad_amount = dense<1> : tensor<2x2xi64>, group = 1, output_padding = array<i64: 1, 0>}
      : (tensor<1x4x4x2xf32>, tensor<3x3x2x5xf32>) -> tensor<1x8x7x5xf32>
  return
}

// -----

func.func @output_padding(%x0: tensor<1x4x4x2xf32>, %x1: tensor<3x3x2x5xf32>) {
  // expected-error @+1 {{expected an output_padding below the stride}}
  %0 = qnn.TransposeConv2d %x0, %x1 {stride = array<i64: 2, 2>, pad_amount = dense<1> : tensor<2x2xi64>, group = 1, output_padding = array<i64: 2, 0>}
      : (tensor<1x4x4x2xf32>, tensor<3x3x2x5xf32>) -> tensor<1x9x7x5xf32>
  return
}

// -----

func.func @transposed_shape(%x0: tensor<1x4x4x2xf32>, %x1: tensor<3x3x2x5xf32>) {
  // expected-error @+1 {{expected a result of shape [1, 8, 7, 5]}}
  %0 = qnn.TransposeConv2d %x0, %x1 {stride = array<i64: 2, 2>, pad_amount = dense<1> : tensor<2x2xi64>, group = 1, output_padding = array<i64: 1, 0>}
      : (tensor<1x4x4x2xf32>, tensor<3x3x2x5xf32>) -> tensor<1x8x8x5xf32>
  return
}

// -----

func.func @compared_types(%x0: tensor<2xi32>, %x1: tensor<2xf32>) {
  // expected-error @+1 {{all fixed-point or all of one type}}
  %0 = qnn.ElementWiseLess %x0, %x1
      : (tensor<2xi32>, tensor<2xf32>) -> tensor<2xi1>
  return
}

// -----

func.func @logic_of_numbers(%x0: tensor<2xi32>, %x1: tensor<2xi32>) {
  // expected-error @+1 {{must be QNN tensor of i1}}
  %0 = qnn.ElementWiseAnd %x0, %x1
      : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi1>
  return
}

// -----

func.func @cast_of_an_encoding(%x0: tensor<2x!quant.uniform<u8:f32, 0.5>>) {
  // expected-error @+1 {{must be QNN tensor with no encoding}}
  %0 = qnn.Cast %x0
      : (tensor<2x!quant.uniform<u8:f32, 0.5>>) -> tensor<2xi32>
  return
}

// -----

func.func @norm_axis(%x0: tensor<2x3xf32>, %x1: tensor<3xf32>) {
  // expected-error @+1 {{expected the last axis of [2, 3], found axis 0}}
  %0 = qnn.LayerNorm %x0, %x1 {epsilon = 1.0e-5 : f32, axes = array<i64: 0>}
      : (tensor<2x3xf32>, tensor<3xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @norm_axes(%x0: tensor<2x3xf32>, %x1: tensor<3xf32>) {
  // expected-error @+1 {{expected one axis, found [0, 1]}}
  %0 = qnn.RmsNorm %x0, %x1 {epsilon = 1.0e-5 : f32, axes = array<i64: 0, 1>}
      : (tensor<2x3xf32>, tensor<3xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @norm_scale(%x0: tensor<2x3xf32>, %x1: tensor<3xf32>, %x2: tensor<2xf32>) {
  // expected-error @+1 {{expected a scale and a bias of shape [3], found [2]}}
  %0 = qnn.Batchnorm %x0, %x1, %x2
      : (tensor<2x3xf32>, tensor<3xf32>, tensor<2xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @norm_rank(%x0: tensor<2x3xf32>, %x1: tensor<3xf32>) {
  // expected-error @+1 {{expected a rank of at least 3}}
  %0 = qnn.InstanceNorm %x0, %x1 {epsilon = 1.0e-5 : f32}
      : (tensor<2x3xf32>, tensor<3xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @norm_groups(%x0: tensor<1x2x6xf32>, %x1: tensor<6xf32>) {
  // expected-error @+1 {{cannot make 4 groups of 6 channels}}
  %0 = qnn.GroupNorm %x0, %x1 {epsilon = 1.0e-5 : f32, group = 4}
      : (tensor<1x2x6xf32>, tensor<6xf32>) -> tensor<1x2x6xf32>
  return
}

// -----

func.func @extreme_encoding(%x0: tensor<2x!quant.uniform<u8:f32, 0.5>>) {
  // expected-error @+1 {{to share an encoding}}
  %0 = qnn.ReduceMax %x0 {axes = array<i64: 0>, keep_dims = true}
      : (tensor<2x!quant.uniform<u8:f32, 0.5>>) -> tensor<1x!quant.uniform<u8:f32, 0.25>>
  return
}

// -----

func.func @position_axis(%x0: tensor<2x3xf32>) {
  // expected-error @+1 {{expected ascending axes of [2, 3], found [2]}}
  %0 = qnn.Argmin %x0 {axis = 2, keep_dims = true}
      : (tensor<2x3xf32>) -> tensor<2x1xi32>
  return
}

// -----

func.func @top_count(%x0: tensor<2x5xf32>) {
  // expected-error @+1 {{cannot take 6 from the last axis of [2, 5]}}
  %0:2 = qnn.TopK %x0 {k = 6, largest = true}
      : (tensor<2x5xf32>) -> (tensor<2x6xf32>, tensor<2x6xi32>)
  return
}

// -----

func.func @pack_count(%x0: tensor<2xf32>, %x1: tensor<2xf32>) {
  // expected-error @+1 {{expected 3 slices of shape [2]}}
  %0 = qnn.Pack %x0, %x1 {axis = 0}
      : (tensor<2xf32>, tensor<2xf32>) -> tensor<3x2xf32>
  return
}

// -----

func.func @split_count(%x0: tensor<5xf32>) {
  // expected-error @+1 {{expected 2 parts, found 1}}
  %0 = qnn.Split %x0 {axis = 0, split_index = array<i64: 2>}
      : (tensor<5xf32>) -> tensor<5xf32>
  return
}

// -----

func.func @split_part(%x0: tensor<5xf32>) {
  // expected-error @+1 {{expected a part of shape [3], found [4]}}
  %0:2 = qnn.Split %x0 {axis = 0, split_index = array<i64: 2>}
      : (tensor<5xf32>) -> (tensor<2xf32>, tensor<4xf32>)
  return
}

// -----

func.func @tile_multiples(%x0: tensor<1x3xf32>) {
  // expected-error @+1 {{expected multiples to be 2 positive counts}}
  %0 = qnn.Tile %x0 {multiples = array<i64: 4>}
      : (tensor<1x3xf32>) -> tensor<4x3xf32>
  return
}

// -----

func.func @mirror(%x0: tensor<3xf32>) {
  // expected-error @+1 {{cannot mirror 3 elements of an axis of 3}}
  %0 = qnn.Pad %x0 {scheme = #qnn.scheme<MIRROR_REFLECT>, pad_amount = dense<3> : tensor<1x2xi64>, pad_constant_value = 0.0 : f32}
      : (tensor<3xf32>) -> tensor<9xf32>
  return
}

// -----

func.func @wide_indices(%x0: tensor<5xf32>, %x1: tensor<3xi64>) {
  // expected-error @+1 {{must be QNN tensor of i32}}
  %0 = qnn.Gather %x0, %x1 {axis = 0}
      : (tensor<5xf32>, tensor<3xi64>) -> tensor<3xf32>
  return
}

// -----

func.func @scalar_index(%x0: tensor<2x5xf32>, %x1: tensor<i32>) {
  // expected-error @+1 {{expected indices with at least one axis}}
  %0 = qnn.Gather %x0, %x1 {axis = 1}
      : (tensor<2x5xf32>, tensor<i32>) -> tensor<2xf32>
  return
}

// -----

func.func @element_indices(%x0: tensor<2x5xf32>, %x1: tensor<3x7xi32>) {
  // expected-error @+1 {{indices of [3, 7] do not suit [2, 5]}}
  %0 = qnn.GatherElements %x0, %x1 {axis = 1}
      : (tensor<2x5xf32>, tensor<3x7xi32>) -> tensor<3x7xf32>
  return
}

// -----

func.func @scatter_indices(%x0: tensor<4x5xf32>, %x1: tensor<3x3xi32>, %x2: tensor<3xf32>) {
  // expected-error @+1 {{indices of [3, 3] do not suit [4, 5]}}
  %0 = qnn.ScatterNd %x0, %x1, %x2 {reduction = #qnn.reduction<ADD>}
      : (tensor<4x5xf32>, tensor<3x3xi32>, tensor<3xf32>) -> tensor<4x5xf32>
  return
}

// -----

func.func @scatter_updates(%x0: tensor<4x5xf32>, %x1: tensor<3x1xi32>, %x2: tensor<3xf32>) {
  // expected-error @+1 {{expected updates of shape [3, 5], found [3]}}
  %0 = qnn.ScatterNd %x0, %x1, %x2 {reduction = #qnn.reduction<ADD>}
      : (tensor<4x5xf32>, tensor<3x1xi32>, tensor<3xf32>) -> tensor<4x5xf32>
  return
}

// -----

func.func @resize_coordinates(%x0: tensor<1x2x2x3xf32>) {
  // expected-error @+1 {{cannot have both align_corners and half_pixel_centers}}
  %0 = qnn.ResizeBilinear %x0 {align_corners = true, half_pixel_centers = true}
      : (tensor<1x2x2x3xf32>) -> tensor<1x5x4x3xf32>
  return
}

// -----

func.func @resize_channels(%x0: tensor<1x2x2x3xf32>) {
  // expected-error @+1 {{expected a result of shape [1, 5, 4, 3]}}
  %0 = qnn.ResizeNearestNeighbor %x0 {align_corners = true, half_pixel_centers = false}
      : (tensor<1x2x2x3xf32>) -> tensor<1x5x4x6xf32>
  return
}

// -----

func.func @depth_blocks(%x0: tensor<1x2x2x12xf32>) {
  // expected-error @+1 {{[1, 2, 2, 12] is not [1, 6, 4, 2] in blocks of [2, 3]}}
  %0 = qnn.DepthToSpace %x0 {block_size = array<i64: 2, 3>, mode = #qnn.mode<CRD>}
      : (tensor<1x2x2x12xf32>) -> tensor<1x6x4x2xf32>
  return
}

// -----

qnn.graph @owned_type() attributes {soc = "SM8650"} {
  // expected-error @+1 {{expected a value of type 'tensor<4xf32>'}}
  %0 = qnn.static {value = dense<1.0> : tensor<2xf32>} : tensor<4xf32>
  qnn.return
}

// -----

qnn.graph @too_many_bits() attributes {soc = "SM8650"} {
  // expected-error @+1 {{cannot hold fixed-point values of 9 bits}}
  %0 = qnn.static {bits = 9 : i32} : tensor<4x!quant.uniform<u8:f32, 0.5>>
  qnn.return
}

// -----

qnn.graph @bare_nibbles() attributes {soc = "SM8650"} {
  // expected-error @+1 {{expected an encoding for its 4-bit values}}
  %0 = qnn.static : tensor<4xi4>
  qnn.return
}

// -----

qnn.graph @blocks_of_floats() attributes {soc = "SM8650"} {
  // expected-error @+1 {{over plain integers of 4 or 8 bits}}
  %0 = qnn.static {encoding = #qnn.block<extents = [4], scales = [0.5], offsets = [0]>} : tensor<4xf32>
  qnn.return
}

// -----

qnn.graph @block_scales() attributes {soc = "SM8650"} {
  // expected-error @+1 {{expected 2 scales and offsets}}
  %0 = qnn.static {encoding = #qnn.block<extents = [4], scales = [0.5], offsets = [0]>} : tensor<6xi8>
  qnn.return
}

// -----

qnn.graph @expansion_blocks() attributes {soc = "SM8650"} {
  // expected-error @+1 {{expected a scale, and equal blocks, for each of 2 channels}}
  %0 = qnn.static {encoding = #qnn.expansion<axis = 0, scales = [0.5, 0.5], multipliers = [1, 2, 3]>} : tensor<2x6xi8>
  qnn.return
}

// -----

qnn.graph @expansion_multipliers() attributes {soc = "SM8650"} {
  // expected-error @+1 {{expected multipliers from 1 to 16}}
  %0 = qnn.static {encoding = #qnn.expansion<axis = 0, scales = [0.5], multipliers = [17]>} : tensor<1x6xi8>
  qnn.return
}

// -----

// expected-error @+1 {{expected a dynamic flag for each axis}}
qnn.graph @dynamic_flags(%x: tensor<2xf32> {qnn.dynamic = array<i1: true, false>}) -> (tensor<2xf32>) attributes {soc = "SM8650"} {
  %0 = qnn.Relu %x : (tensor<2xf32>) -> tensor<2xf32>
  qnn.return %0 : tensor<2xf32>
}

// -----

// expected-error @+1 {{unknown or invalid attribute "qnn.role"}}
qnn.graph @unknown_attribute(%x: tensor<2xf32> {qnn.role = 1}) -> (tensor<2xf32>) attributes {soc = "SM8650"} {
  %0 = qnn.Relu %x : (tensor<2xf32>) -> tensor<2xf32>
  qnn.return %0 : tensor<2xf32>
}

// -----

// expected-error @+1 {{expected result 0 to update an argument}}
qnn.graph @updates_nothing(%x: tensor<2xf32>) -> (tensor<2xf32> {qnn.updates = 1}) attributes {soc = "SM8650"} {
  %0 = qnn.Relu %x : (tensor<2xf32>) -> tensor<2xf32>
  qnn.return %0 : tensor<2xf32>
}

// -----

// expected-error @+1 {{after all that read the argument that it updates}}
qnn.graph @reads_what_it_updates(%x: tensor<2xf32>) -> (tensor<2xf32> {qnn.updates = 0}) attributes {soc = "SM8650"} {
  %0 = qnn.Relu %x : (tensor<2xf32>) -> tensor<2xf32>
  qnn.return %0 : tensor<2xf32>
}
