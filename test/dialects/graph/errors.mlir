// RUN: precast-opt %s --split-input-file --verify-diagnostics

func.func @unknown_extent(%x: tensor<?xf32>) {
  // expected-error @+1 {{must be bounded tensor}}
  %0 = graph.tanh %x : (tensor<?xf32>) -> tensor<?xf32>
  return
}

// -----

!huge = tensor<4294967296x4294967296xf32>
func.func @size_that_wraps(%x: !huge) {
  // expected-error @+1 {{must be bounded tensor}}
  %0 = graph.tanh %x : (!huge) -> !huge
  return
}

// -----

!t = tensor<3x!quant.uniform<i8:f32:0, {1.0, 2.0}>>
func.func @too_few_scales(%x: !t) {
  // expected-error @+1 {{must be bounded tensor}}
  %0 = graph.dequantize %x : (!t) -> tensor<3xf32>
  return
}

// -----

func.func @wrong_result(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{expected a result of shape [2, 3], found [3, 2]}}
  %0 = graph.tanh %x : (tensor<2x3xf32>) -> tensor<3x2xf32>
  return
}

// -----

func.func @no_kernel_for_the_type(%x: tensor<2xi32>) {
  // expected-error @+1 {{int32}}
  %0 = graph.tanh %x : (tensor<2xi32>) -> tensor<2xi32>
  return
}

// -----

func.func @broadcast(%a: tensor<2x3xf32>, %b: tensor<3xf32>) {
  // expected-error @+1 {{the shapes [2, 3] and [3] do not broadcast}}
  %0 = graph.add %a, %b : (tensor<2x3xf32>, tensor<3xf32>) -> tensor<2x3xf32>
  return
}

// -----

!x = tensor<1x4x4x4xf32>
func.func @filter_rank(%x: !x, %w: tensor<4x4xf32>) {
  // expected-error @+1 {{of one rank, at least 3, found [1, 4, 4, 4] and [4, 4]}}
  %0 = graph.conv %x, %w {strides = array<i64: 1, 1>, dilations = array<i64: 1, 1>,
      pads_before = array<i64: 0, 0>, pads_after = array<i64: 0, 0>}
      : (!x, tensor<4x4xf32>) -> !x
  return
}

// -----

!x = tensor<1x4x4x4xf32>
func.func @groups(%x: !x, %w: tensor<1x1x1x4xf32>) {
  // expected-error @+1 {{3 groups do not divide 4 input and 4 output channels}}
  %0 = graph.conv %x, %w {groups = 3, strides = array<i64: 1, 1>, dilations = array<i64: 1, 1>,
      pads_before = array<i64: 0, 0>, pads_after = array<i64: 0, 0>}
      : (!x, tensor<1x1x1x4xf32>) -> !x
  return
}

// -----

!x = tensor<1x4x4x4xf32>
func.func @channels(%x: !x, %w: tensor<1x1x3x4xf32>) {
  // expected-error @+1 {{the filter takes 3 channels in each group, but the input has 4}}
  %0 = graph.conv %x, %w {strides = array<i64: 1, 1>, dilations = array<i64: 1, 1>,
      pads_before = array<i64: 0, 0>, pads_after = array<i64: 0, 0>}
      : (!x, tensor<1x1x3x4xf32>) -> !x
  return
}

// -----

!x = tensor<1x4x4x4xf32>
func.func @window_too_large(%x: !x) {
  // expected-error @+1 {{the window spans 5 along spatial axis 1, but the padded input has only 4}}
  %0 = graph.max_pool %x {size = array<i64: 1, 5>, strides = array<i64: 1, 1>, dilations = array<i64: 1, 1>,
      pads_before = array<i64: 0, 0>, pads_after = array<i64: 0, 0>} : (!x) -> !x
  return
}

// -----

!x = tensor<1x4x4x4xf32>
func.func @window_axes(%x: !x) {
  // expected-error @+1 {{expected window sizes for 2 spatial axes, found [1]}}
  %0 = graph.max_pool %x {size = array<i64: 1>, strides = array<i64: 1, 1>, dilations = array<i64: 1, 1>,
      pads_before = array<i64: 0, 0>, pads_after = array<i64: 0, 0>} : (!x) -> !x
  return
}

// -----

!x = tensor<1x4x4x4xf32>
func.func @window_values(%x: !x) {
  // expected-error @+1 {{expected window sizes from 1 to}}
  %0 = graph.avg_pool %x {size = array<i64: 0, 1>, strides = array<i64: 1, 1>, dilations = array<i64: 1, 1>,
      pads_before = array<i64: 0, 0>, pads_after = array<i64: 0, 0>} : (!x) -> !x
  return
}

// -----

!x = tensor<4x4xf32>
func.func @pool_rank(%x: !x) {
  // expected-error @+1 {{expected an input of rank 3 to 5, found [4, 4]}}
  %0 = graph.avg_pool %x {size = array<i64: 1, 1>, strides = array<i64: 1, 1>, dilations = array<i64: 1, 1>,
      pads_before = array<i64: 0, 0>, pads_after = array<i64: 0, 0>} : (!x) -> !x
  return
}

// -----

!x = tensor<2x3xf32>
func.func @matmul(%x: !x) {
  // expected-error @+1 {{cannot multiply [2, 3] by [2, 3]}}
  %0 = graph.matmul %x, %x : (!x, !x) -> !x
  return
}

// -----

!x = tensor<2x2xf32>
func.func @bias(%x: !x) {
  // expected-error @+1 {{expected a bias of shape [2], found [2, 2]}}
  %0 = graph.matmul %x, %x, %x : (!x, !x, !x) -> !x
  return
}

// -----

!x = tensor<2x2xf32>
func.func @axis(%x: !x) {
  // expected-error @+1 {{there is no axis 2 in [2, 2]}}
  %0 = graph.softmax %x {axis = 2} : (!x) -> !x
  return
}

// -----

func.func @axis_order(%x: tensor<2x2xf32>) {
  // expected-error @+1 {{expected ascending axes, found [1, 0]}}
  %0 = graph.reduce_mean %x {axes = array<i64: 1, 0>} : (tensor<2x2xf32>) -> tensor<1x1xf32>
  return
}

// -----

!x = tensor<2x2xf32>
func.func @permutation(%x: !x) {
  // expected-error @+1 {{[1, 1] is not a permutation of the axes of [2, 2]}}
  %0 = graph.transpose %x {permutation = array<i64: 1, 1>} : (!x) -> !x
  return
}

// -----

func.func @reshape(%x: tensor<6xf32>) {
  // expected-error @+1 {{elements}}
  %0 = graph.reshape %x : (tensor<6xf32>) -> tensor<2x2xf32>
  return
}

// -----

!a = tensor<2x!quant.uniform<u8:f32, 1.0>>
!b = tensor<2x!quant.uniform<u8:f32, 2.0>>
func.func @reshape_encoding(%x: !a) {
  // expected-error @+1 {{expected elements of type}}
  %0 = graph.reshape %x : (!a) -> !b
  return
}

// -----

func.func @concat(%a: tensor<2x3xf32>, %b: tensor<2x4xf32>) {
  // expected-error @+1 {{cannot join [2, 3] and [2, 4] along axis 0}}
  %0 = graph.concat %a, %b {axis = 0} : (tensor<2x3xf32>, tensor<2x4xf32>) -> tensor<4x3xf32>
  return
}

// -----

func.func @empty_concat() {
  // expected-error @+1 {{expected at least one input}}
  %0 = graph.concat {axis = 0} : () -> tensor<0xf32>
  return
}

// -----

func.func @slice(%x: tensor<4xf32>) {
  // expected-error @+1 {{axis 0}}
  %0 = graph.slice %x {starts = array<i64: 3>, steps = array<i64: 1>} : (tensor<4xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @pad(%x: tensor<4xf32>) {
  // expected-error @+1 {{cannot pad [4] by [-1]}}
  %0 = graph.pad %x {before = array<i64: -1>, after = array<i64: 0>, value = 0.0 : f32}
      : (tensor<4xf32>) -> tensor<3xf32>
  return
}

// -----

func.func @constant_type() {
  // expected-error @+1 {{expected a value of type 'tensor<2xui8>', found 'tensor<2xi8>'}}
  %0 = graph.constant dense<1> : tensor<2xi8> as tensor<2x!quant.uniform<u8:f32, 1.0>>
  return
}

// -----

func.func @constant_kind() {
  // expected-error @+1 {{expected dense, resource or deferred elements}}
  %0 = graph.constant sparse<[[0]], [1.0]> : tensor<2xf32>
  return
}

// -----

// expected-error @+1 {{there is no portable kernel "guess"}}
#a = #graph.deferred<"guess" [], ints = array<i64>, floats = array<f32>, () -> tensor<f32>>

// -----

// expected-error @+1 {{expected arrays of i64 and of f32}}
#a = #graph.deferred<"copy" [], ints = 1, floats = array<f32>, () -> tensor<f32>>

// -----

// expected-error @+1 {{expected a tensor type for each operand and for one result}}
#a = #graph.deferred<"copy" [], ints = array<i64>, floats = array<f32>, (tensor<f32>) -> tensor<f32>>

// -----

// expected-error @+1 {{expected a constant operand for 'tensor<f32>'}}
#a = #graph.deferred<"copy" ["x"], ints = array<i64>, floats = array<f32>, (tensor<f32>) -> tensor<f32>>

// -----

func.func @yield(%x: tensor<2xf32>) {
  %0 = graph.fusion -> tensor<3xf32> {
    // expected-error @+1 {{expected values of types ('tensor<3xf32>'), found ('tensor<2xf32>')}}
    graph.yield %x : tensor<2xf32>
  }
  return
}

// -----

func.func @dispatch() {
  // expected-error @+1 {{refers to an unknown delegate @missing}}
  graph.dispatch @missing[0]() : () -> ()
  return
}

// -----

// expected-error @+1 {{to be a list of #graph.backend, on a module}}
module attributes {graph.backends = ["cpu"]} {}

// -----

// expected-error @+1 {{to be a backend's name, on an op with a kernel}}
module attributes {graph.placement = "cpu"} {}

// -----

// expected-error @+1 {{to be a dictionary of strings}}
module attributes {graph.declined = {cpu = 1}} {}

// -----

// expected-error @+1 {{to be a reason}}
module attributes {graph.kept_float} {}

// -----

// expected-error @+1 {{nodes with finite factors other than 0}}
func.func private @f() attributes {
    graph.equalized = [{nodes = ["a"], factors = array<f32: 1.0, 0.0>}]}

// -----

// expected-error @+1 {{nodes with finite factors other than 0}}
func.func private @f() attributes {
    graph.equalized = [{nodes = [1], factors = array<f32: 1.0>}]}

// -----

// expected-error @+1 {{a count and a part of it}}
func.func private @f() attributes {graph.multiplies = array<i64: 1, 2>}

// -----

// expected-error @+1 {{unknown attribute "graph.layout"}}
module attributes {graph.layout = "nhwc"} {}

// -----

func.func @condition_of_several(%c: tensor<2xi1>) {
  // expected-error @+1 {{expected one i1 as the condition}}
  graph.if %c : tensor<2xi1> {
  } else {
  }
  return
}

// -----

func.func @loop_without_a_condition(%x: tensor<f32>) {
  // expected-error @+1 {{expected one i1 as the first operand}}
  %0 = graph.while %x : (tensor<f32>) -> tensor<f32> {
  ^step(%v: tensor<f32>):
    graph.yield %v : tensor<f32>
  }
  return
}

// -----

func.func @loop_with_another_argument(%c: tensor<i1>) {
  // expected-error @+1 {{expected arguments and results of types}}
  %0 = graph.while %c : (tensor<i1>) -> tensor<i1> {
  ^step(%v: tensor<f32>):
    graph.yield %c : tensor<i1>
  }
  return
}

// -----

func.func @bitcast_to_another_width(%x: tensor<2xf32>) {
  // expected-error @+1 {{float32 and int16 differ in width}}
  %0 = graph.bitcast %x : (tensor<2xf32>) -> tensor<2xi16>
  return
}

// -----

func.func @too_few_blocks(%x: tensor<5xi4>, %s: tensor<2xf32>) {
  // expected-error @+1 {{the scales must have shape [3], found [2]}}
  %0 = graph.dequantize_blocks %x, %s {block = array<i64: 2>}
      : (tensor<5xi4>, tensor<2xf32>) -> tensor<5xf32>
  return
}

// -----

func.func @empty_block(%x: tensor<5xi4>, %s: tensor<2xf32>) {
  // expected-error @+1 {{a block cannot have the extents [0]}}
  %0 = graph.dequantize_blocks %x, %s {block = array<i64: 0>}
      : (tensor<5xi4>, tensor<2xf32>) -> tensor<5xf32>
  return
}

// -----

func.func @blocks_of_floats(%x: tensor<2xf32>) {
  // expected-error @+1 {{blocks must have integers of 4 to 16 bits}}
  %0 = graph.dequantize_blocks %x, %x {block = array<i64: 1>}
      : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @zero_points_of_another_type(%x: tensor<2xi4>, %s: tensor<2xf32>, %z: tensor<2xi8>) {
  // expected-error @+1 {{the zero points must be int4, found int8}}
  %0 = graph.dequantize_blocks %x, %s, %z {block = array<i64: 1>}
      : (tensor<2xi4>, tensor<2xf32>, tensor<2xi8>) -> tensor<2xf32>
  return
}

// -----

func.func @block_matmul_depth(%x: tensor<1x3xf32>, %w: tensor<2x3xi4>) {
  // expected-error @+1 {{cannot multiply [1, 3] by [2, 3]}}
  %0 = graph.block_matmul %x, %w, %x {block_size = 2}
      : (tensor<1x3xf32>, tensor<2x3xi4>, tensor<1x3xf32>) -> tensor<1x3xf32>
  return
}

// -----

func.func @attention_batch(%q: tensor<2x4x8xf32>, %k: tensor<3x4x8xf32>) {
  // expected-error @+1 {{found [2, 4, 8] and [3, 4, 8]}}
  %0 = graph.attention %q, %k, %k {scale = 1.0 : f32, fill = 0.0 : f32}
      : (tensor<2x4x8xf32>, tensor<3x4x8xf32>, tensor<3x4x8xf32>) -> tensor<2x4x8xf32>
  return
}

// -----

func.func @attention_features(%q: tensor<4x8xf32>, %k: tensor<4x7xf32>) {
  // expected-error @+1 {{queries [4, 8], keys [4, 7] and values [4, 8] do not give [4, 8]}}
  %0 = graph.attention %q, %k, %q {scale = 1.0 : f32, fill = 0.0 : f32}
      : (tensor<4x8xf32>, tensor<4x7xf32>, tensor<4x8xf32>) -> tensor<4x8xf32>
  return
}

// -----

func.func @attention_mask(%q: tensor<4x8xf32>) {
  // expected-error @+1 {{a mask of [4, 8] does not suit 4 queries and 4 keys}}
  %0 = graph.attention %q, %q, %q, %q {scale = 1.0 : f32, fill = 0.0 : f32}
      : (tensor<4x8xf32>, tensor<4x8xf32>, tensor<4x8xf32>, tensor<4x8xf32>) -> tensor<4x8xf32>
  return
}

// -----

func.func @arithmetic_on_nibbles(%x: tensor<2xi4>) {
  // expected-error @+1 {{there is no arithmetic on int4}}
  %0 = graph.add %x, %x : (tensor<2xi4>, tensor<2xi4>) -> tensor<2xi4>
  return
}

// -----

func.func @stack_of_another_length(%x: tensor<f32>) {
  // expected-error @+1 {{cannot stack 3 steps as}}
  %0 = graph.repeat 3 () : () -> tensor<4xf32> {
  ^step(%index: tensor<i64>):
    graph.yield %x : tensor<f32>
  }
  return
}

// -----

func.func @step_without_its_number() {
  // expected-error @+1 {{expected a step's number}}
  graph.repeat 3 () : () -> () {
  }
  return
}
