// RUN: precast-opt %s --apply-encodings --canonicalize | FileCheck %s

!t = tensor<1x2xf32>

// Weight scales are 127 / 127 and 63.5 / 127, and the input's is 127.5 / 255.
// CHECK-LABEL: @weights_and_bias
// CHECK-DAG: dense<{{\[\[}}127, 2], [-3, -127]]> : tensor<2x2xi8> as {{.*}}<i8:f32:1, {1.000000e+00,5.000000e-01}>
// CHECK-DAG: dense<[20, 40]> : tensor<2xi32> as {{.*}}<i32:f32:0, {5.000000e-01,2.500000e-01}>
// CHECK: graph.quantize {{.*}} -> tensor<1x2x!quant.uniform<u8:f32, 5.000000e-01:55>>
// CHECK-NEXT: graph.matmul {{.*}} -> tensor<1x2x!quant.uniform<u8:f32, 2.000000e+00>>
// CHECK-NEXT: graph.dequantize
func.func @weights_and_bias(%x: !t) -> !t {
  %w = graph.constant dense<[[127.0, 1.0], [-3.0, -63.5]]> : tensor<2x2xf32>
  %b = graph.constant dense<10.0> : tensor<2xf32>
  %0 = graph.range %x {min = -27.5 : f32, max = 100.0 : f32} : !t
  %1 = graph.matmul %0, %w, %b : (!t, tensor<2x2xf32>, tensor<2xf32>) -> !t
  %2 = graph.range %1 {min = 0.0 : f32, max = 510.0 : f32} : !t
  return %2 : !t
}

// CHECK-LABEL: @similar_parts_are_made_in_the_encoding_of_the_whole
// CHECK: graph.sqrt {{.*}} -> tensor<1x2x[[WHOLE:.*]]>{{$}}
// CHECK-NEXT: graph.concat {{.*}} -> tensor<2x2x[[WHOLE]]>
func.func @similar_parts_are_made_in_the_encoding_of_the_whole(%x: !t) -> tensor<2x2xf32> {
  %0 = graph.range %x {min = 0.0 : f32, max = 4.0 : f32} : !t
  %1 = graph.sqrt %0 : (!t) -> !t
  %2 = graph.range %1 {min = 0.0 : f32, max = 2.0 : f32} : !t
  %3 = graph.concat %0, %2 {axis = 0} : (!t, !t) -> tensor<2x2xf32>
  %4 = graph.range %3 {min = 0.0 : f32, max = 4.0 : f32} : tensor<2x2xf32>
  %5 = graph.tanh %4 : (tensor<2x2xf32>) -> tensor<2x2xf32>
  %6 = graph.range %5 {min = 0.0 : f32, max = 1.0 : f32} : tensor<2x2xf32>
  return %6 : tensor<2x2xf32>
}

// CHECK-LABEL: @unlike_parts_are_joined_in_float
// CHECK: graph.concat {{.*}} -> tensor<2x2xf32>
// CHECK-NEXT: graph.reshape {{.*}} -> tensor<4xf32>
func.func @unlike_parts_are_joined_in_float(%x: !t) -> tensor<4xf32> {
  %0 = graph.range %x {min = 0.0 : f32, max = 640.0 : f32} : !t
  %1 = graph.sigmoid %0 : (!t) -> !t
  %2 = graph.range %1 {min = 0.0 : f32, max = 1.0 : f32} : !t
  %3 = graph.concat %0, %2 {axis = 0} : (!t, !t) -> tensor<2x2xf32>
  %4 = graph.range %3 {min = 0.0 : f32, max = 640.0 : f32} : tensor<2x2xf32>
  %5 = graph.reshape %4 : (tensor<2x2xf32>) -> tensor<4xf32>
  return %5 : tensor<4xf32>
}

// CHECK-LABEL: @masks_stay_float
// CHECK-NEXT: graph.softmax {{.*}} -> tensor<1x2xf32>
func.func @masks_stay_float(%x: !t) -> !t {
  %0 = graph.range %x {min = -3.0e38 : f32, max = 1.0 : f32} : !t
  %1 = graph.softmax %0 {axis = 1} : (!t) -> !t
  %2 = graph.range %1 {min = 0.0 : f32, max = 1.0 : f32} : !t
  return %2 : !t
}
