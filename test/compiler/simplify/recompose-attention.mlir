// RUN: precast-opt %s --recompose-attention | FileCheck %s

!rows = tensor<2x4x8xf32>
!columns = tensor<2x8x4xf32>
!scores = tensor<2x4x4xf32>
!mask = tensor<1x1x4xf32>
!scalar = tensor<1x1x1xf32>

// CHECK-LABEL: @scaled_and_masked
// CHECK-NEXT: graph.attention %arg0, %arg0, %arg0, %arg1 {{.*}}scale = 2.5{{0*}}e-01
// CHECK-NEXT: return
func.func @scaled_and_masked(%x: !rows, %mask: !mask) -> !rows {
  %four = graph.constant dense<4.0> : !scalar
  %0 = graph.transpose %x {permutation = array<i64: 0, 2, 1>} : (!rows) -> !columns
  %1 = graph.matmul %x, %0 : (!rows, !columns) -> !scores
  %2 = graph.div %1, %four : (!scores, !scalar) -> !scores
  %3 = graph.add %2, %mask : (!scores, !mask) -> !scores
  %4 = graph.softmax %3 {axis = 2} : (!scores) -> !scores
  %5 = graph.matmul %4, %x : (!scores, !rows) -> !rows
  return %5 : !rows
}

// CHECK-LABEL: @mask_is_scaled_too
// CHECK: %[[MASK:.*]] = graph.mul %arg2
// CHECK: graph.attention {{.*}}, %[[MASK]] {
func.func @mask_is_scaled_too(%x: !rows, %keys: !columns, %mask: !mask) -> !rows {
  %four = graph.constant dense<4.0> : !scalar
  %0 = graph.matmul %x, %keys : (!rows, !columns) -> !scores
  %1 = graph.add %0, %mask : (!scores, !mask) -> !scores
  %2 = graph.div %1, %four : (!scores, !scalar) -> !scores
  %3 = graph.softmax %2 {axis = 2} : (!scores) -> !scores
  %4 = graph.matmul %3, %x : (!scores, !rows) -> !rows
  return %4 : !rows
}

// CHECK-LABEL: @softmax_over_the_queries
// CHECK-NOT: graph.attention
func.func @softmax_over_the_queries(%x: !rows, %keys: !columns) -> !rows {
  %0 = graph.matmul %x, %keys : (!rows, !columns) -> !scores
  %1 = graph.softmax %0 {axis = 1} : (!scores) -> !scores
  %2 = graph.matmul %1, %x : (!scores, !rows) -> !rows
  return %2 : !rows
}

// CHECK-LABEL: @only_idle_masks_are_dropped
// CHECK-DAG: %[[BIAS:.*]] = graph.constant dense<{{.*}}1.0
// CHECK-DAG: %[[SEEN:.*]] = graph.constant dense<{{.*}}false
// CHECK: graph.attention %arg0, %arg0, %arg0, %[[BIAS]], %[[SEEN]] {
func.func @only_idle_masks_are_dropped(%x: !rows) -> !rows {
  %zeros = graph.constant dense<0.0> : !mask
  %bias = graph.constant dense<[[[0.0, 0.0, 1.0, 0.0]]]> : !mask
  %all = graph.constant dense<true> : tensor<1x1x4xi1>
  %some = graph.constant dense<[[[true, true, true, false]]]> : tensor<1x1x4xi1>
  %0 = graph.attention %x, %x, %x, %zeros, %bias, %all, %some {scale = 1.0 : f32, fill = 0.0 : f32}
      : (!rows, !rows, !rows, !mask, !mask, tensor<1x1x4xi1>, tensor<1x1x4xi1>) -> !rows
  return %0 : !rows
}

// CHECK-LABEL: @repeated_keys_broadcast_instead
// CHECK-NOT: graph.broadcast
// CHECK: graph.attention {{.*}} : (tensor<2x3x1x8xf32>, tensor<2x1x5x8xf32>, tensor<2x1x5x8xf32>)
func.func @repeated_keys_broadcast_instead(%x: tensor<6x1x8xf32>, %cache: tensor<2x1x5x8xf32>) -> tensor<6x1x8xf32> {
  %0 = graph.broadcast %cache : (tensor<2x1x5x8xf32>) -> tensor<2x3x5x8xf32>
  %1 = graph.reshape %0 : (tensor<2x3x5x8xf32>) -> tensor<6x5x8xf32>
  %2 = graph.attention %x, %1, %1 {scale = 1.0 : f32, fill = 0.0 : f32}
      : (tensor<6x1x8xf32>, tensor<6x5x8xf32>, tensor<6x5x8xf32>) -> tensor<6x1x8xf32>
  return %2 : tensor<6x1x8xf32>
}
