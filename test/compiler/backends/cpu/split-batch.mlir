// RUN: precast-opt %s --cpu-split-batch=cache-bytes=600 | FileCheck %s

!x = tensor<4x16x2xf32>
!w = tensor<1x2x2xf32>
!y = tensor<4x16x1xf32>

// The weights are shared, and the two halves meet again where they leave.
// CHECK-LABEL: @large_layers
// CHECK: graph.slice {{.*}}starts = array<i64: 0, 0, 0>{{.*}} -> tensor<2x16x2xf32>
// CHECK-NEXT: graph.matmul %{{.*}}, %arg1
// CHECK-NEXT: %[[FIRST:.*]] = graph.reduce_mean
// CHECK-NEXT: graph.slice {{.*}}starts = array<i64: 2, 0, 0>
// CHECK-NEXT: graph.matmul %{{.*}}, %arg1
// CHECK-NEXT: %[[SECOND:.*]] = graph.reduce_mean
// CHECK-NEXT: graph.concat %[[FIRST]], %[[SECOND]] {axis = 0
func.func @large_layers(%x: !x, %w: !w) -> !y {
  %y = graph.partition "cpu" -> !y {
    %0 = graph.matmul %x, %w : (!x, !w) -> !x
    %1 = graph.reduce_mean %0 {axes = array<i64: 2>} : (!x) -> !y
    graph.yield %1 : !y
  }
  return %y : !y
}

// CHECK-LABEL: @nothing_stays_in_cache
// CHECK-NOT: graph.slice
func.func @nothing_stays_in_cache(%x: !x, %w: !w) -> !x {
  %y = graph.partition "cpu" -> !x {
    %0 = graph.matmul %x, %w : (!x, !w) -> !x
    graph.yield %0 : !x
  }
  return %y : !x
}

// CHECK-LABEL: @mostly_weights
// CHECK-NOT: graph.slice
func.func @mostly_weights(%x: tensor<4x1x32xf32>, %w: tensor<1x32x32xf32>)
    -> tensor<4x1x1xf32> {
  %y = graph.partition "cpu" -> tensor<4x1x1xf32> {
    %0 = graph.matmul %x, %w
        : (tensor<4x1x32xf32>, tensor<1x32x32xf32>) -> tensor<4x1x32xf32>
    %1 = graph.reduce_mean %0 {axes = array<i64: 2>}
        : (tensor<4x1x32xf32>) -> tensor<4x1x1xf32>
    graph.yield %1 : tensor<4x1x1xf32>
  }
  return %y : tensor<4x1x1xf32>
}
