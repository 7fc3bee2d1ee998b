// RUN: precast-opt %s --precast-quantize=encodings=%S/Inputs/encodings.json | FileCheck %s

!t = tensor<1x2xf32>

// Weight scales are 127 / 127 and 63.5 / 127, and the input's is 127.5 / 255.
// CHECK-LABEL: @weights_and_bias
// CHECK-DAG: dense<{{\[\[}}127, 2], [-3, -127]]> : tensor<2x2xi8> as {{.*}}<i8:f32:1, {1.000000e+00,5.000000e-01}>
// CHECK-DAG: dense<[20, 40]> : tensor<2xi32> as {{.*}}<i32:f32:0, {5.000000e-01,2.500000e-01}>
// CHECK: graph.quantize {{.*}} -> tensor<1x2x!quant.uniform<u8:f32, 5.000000e-01:55>>
// CHECK-NEXT: graph.matmul {{.*}} -> tensor<1x2x!quant.uniform<u8:f32, 2.000000e+00>>
// CHECK-NEXT: graph.dequantize
func.func @weights_and_bias(%x: !t {graph.name = "features"}) -> !t {
  %w = graph.constant dense<[[127.0, 1.0], [-3.0, -63.5]]> : tensor<2x2xf32>
  %b = graph.constant dense<10.0> : tensor<2xf32>
  %0 = graph.matmul %x, %w, %b : (!t, tensor<2x2xf32>, tensor<2xf32>) -> !t loc("dense")
  return %0 : !t
}

// CHECK-LABEL: @similar_parts_are_made_in_the_encoding_of_the_whole
// CHECK: graph.sqrt {{.*}} -> tensor<1x2x[[WHOLE:.*]]>{{$}}
// CHECK-NEXT: graph.concat {{.*}} -> tensor<2x2x[[WHOLE]]>
func.func @similar_parts_are_made_in_the_encoding_of_the_whole(%x: !t {graph.name = "area"}) -> tensor<2x2xf32> {
  %0 = graph.sqrt %x : (!t) -> !t loc("side")
  %1 = graph.concat %x, %0 {axis = 0} : (!t, !t) -> tensor<2x2xf32> loc("both")
  %2 = graph.tanh %1 : (tensor<2x2xf32>) -> tensor<2x2xf32> loc("squashed")
  return %2 : tensor<2x2xf32>
}

// CHECK-LABEL: @unlike_parts_are_joined_in_float
// CHECK: graph.concat {{.*}} -> tensor<2x2xf32>
// CHECK-NEXT: graph.reshape {{.*}} -> tensor<4xf32>
func.func @unlike_parts_are_joined_in_float(%x: !t {graph.name = "boxes"}) -> tensor<4xf32> {
  %0 = graph.sigmoid %x : (!t) -> !t loc("scores")
  %1 = graph.concat %x, %0 {axis = 0} : (!t, !t) -> tensor<2x2xf32> loc("detections")
  %2 = graph.reshape %1 : (tensor<2x2xf32>) -> tensor<4xf32>
  return %2 : tensor<4xf32>
}

// CHECK-LABEL: @masks_stay_float
// CHECK-NEXT: graph.softmax {{.*}} -> tensor<1x2xf32>
func.func @masks_stay_float(%x: !t {graph.name = "masked"}) -> !t {
  %0 = graph.softmax %x {axis = 1} : (!t) -> !t loc("shares")
  return %0 : !t
}

// CHECK-LABEL: @tokens_after_a_norm_get_their_own_scales
// CHECK: graph.layer_norm
// CHECK-NEXT: graph.reduce min
// CHECK-NEXT: graph.reduce max
// CHECK: graph.matmul {{.*}} -> tensor<1x2xi32>
// CHECK-NOT: quantize
func.func @tokens_after_a_norm_get_their_own_scales(%x: !t) -> !t {
  %w = graph.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
  %gain = graph.constant dense<1.0> : tensor<2xf32>
  %0 = graph.layer_norm %x, %gain {epsilon = 1.0e-5 : f32} : (!t, tensor<2xf32>) -> !t loc("norm")
  %1 = graph.matmul %0, %w : (!t, tensor<2x2xf32>) -> !t loc("query")
  %2 = graph.add %1, %x : (!t, !t) -> !t
  return %2 : !t
}
