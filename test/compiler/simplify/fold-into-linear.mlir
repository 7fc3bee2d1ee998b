// RUN: precast-opt %s --fold-into-linear | FileCheck %s

!x = tensor<1x2xf32>
!w = tensor<2x2xf32>

// CHECK-LABEL: @batch_norm
// CHECK-DAG: %[[W:.*]] = graph.constant dense<{{\[\[}}1.000000e+01, 2.000000e+02], [3.000000e+01, 4.000000e+02]]>
// CHECK-DAG: %[[B:.*]] = graph.constant dense<[1.500000e+01, 1.060000e+02]>
// CHECK: %[[Y:.*]] = graph.matmul %arg0, %[[W]], %[[B]]
// CHECK-NEXT: return %[[Y]]
func.func @batch_norm(%x: !x) -> !x {
  %w = graph.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : !w
  %b = graph.constant dense<1.0> : tensor<2xf32>
  %scale = graph.constant dense<[[10.0, 100.0]]> : !x
  %shift = graph.constant dense<[[5.0, 6.0]]> : !x
  %0 = graph.matmul %x, %w, %b : (!x, !w, tensor<2xf32>) -> !x
  %1 = graph.mul %scale, %0 : (!x, !x) -> !x
  %2 = graph.add %1, %shift : (!x, !x) -> !x
  return %2 : !x
}

// CHECK-LABEL: @result_that_is_also_used_unscaled
// CHECK: graph.mul
func.func @result_that_is_also_used_unscaled(%x: !x) -> (!x, !x) {
  %w = graph.constant dense<1.0> : !w
  %scale = graph.constant dense<2.0> : !x
  %0 = graph.matmul %x, %w : (!x, !w) -> !x
  %1 = graph.mul %0, %scale : (!x, !x) -> !x
  return %0, %1 : !x, !x
}

// CHECK-LABEL: @mask
// CHECK: graph.add
func.func @mask(%x: !x) -> !x {
  %w = graph.constant dense<1.0> : !w
  %mask = graph.constant dense<[[0.0, -3.0e38]]> : !x
  %0 = graph.matmul %x, %w : (!x, !w) -> !x
  %1 = graph.add %0, %mask : (!x, !x) -> !x
  return %1 : !x
}

!image = tensor<1x2x2x1xf32>
!padded = tensor<1x3x4x1xf32>

// CHECK-LABEL: @zero_padding
// CHECK: graph.conv %arg0, {{.*}}pads_after = array<i64: 0, 2>, pads_before = array<i64: 1, 0>
// CHECK: graph.max_pool {{.*}} : (tensor<1x3x4x1xf32>)
func.func @zero_padding(%x: !image, %w: tensor<1x1x1x1xf32>) -> (!padded, !padded) {
  %0 = graph.pad %x {before = array<i64: 0, 1, 0, 0>, after = array<i64: 0, 0, 2, 0>,
      value = 0.0 : f32} : (!image) -> !padded
  %1 = graph.conv %0, %w {strides = array<i64: 1, 1>, dilations = array<i64: 1, 1>,
      pads_before = array<i64: 0, 0>, pads_after = array<i64: 0, 0>}
      : (!padded, tensor<1x1x1x1xf32>) -> !padded
  %2 = graph.max_pool %0 {size = array<i64: 1, 1>, strides = array<i64: 1, 1>, dilations = array<i64: 1, 1>,
      pads_before = array<i64: 0, 0>, pads_after = array<i64: 0, 0>}
      : (!padded) -> !padded
  return %1, %2 : !padded, !padded
}
