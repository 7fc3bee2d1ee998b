// RUN: precast-opt %s --cpu-chain-rows=cache-bytes=1024 | FileCheck %s
// RUN: precast-opt %s --cpu-chain-rows | FileCheck %s --check-prefix=SMALL

!x = tensor<1x32x4x4xf32>
!pointwise = tensor<1x1x4x4xf32>
!depthwise = tensor<3x3x1x4xf32>

// CHECK-LABEL: @chained
// CHECK-NEXT: graph.fusion
// CHECK-NEXT: %[[ROWS:.*]] = graph.fusion
// CHECK: graph.conv %[[ROWS]]

// SMALL-LABEL: @chained
// SMALL-NEXT: graph.fusion
// SMALL-NEXT: graph.conv
func.func @chained(%x: !x, %w: !pointwise, %d: !depthwise) -> !x {
  %0 = graph.fusion -> !x {
    %c = graph.conv %x, %w {strides = array<i64: 1, 1>, dilations = array<i64: 1, 1>,
        pads_before = array<i64: 0, 0>, pads_after = array<i64: 0, 0>} : (!x, !pointwise) -> !x
    graph.yield %c : !x
  }
  %1 = graph.fusion -> !x {
    %c = graph.conv %0, %d {strides = array<i64: 1, 1>, dilations = array<i64: 1, 1>, groups = 4,
        pads_before = array<i64: 1, 1>, pads_after = array<i64: 1, 1>} : (!x, !depthwise) -> !x
    graph.yield %c : !x
  }
  return %1 : !x
}

// CHECK-LABEL: @needed_elsewhere
// CHECK-NEXT: graph.fusion
// CHECK-NEXT: graph.conv
func.func @needed_elsewhere(%x: !x, %w: !pointwise, %d: !depthwise) -> (!x, !x) {
  %0 = graph.fusion -> !x {
    %c = graph.conv %x, %w {strides = array<i64: 1, 1>, dilations = array<i64: 1, 1>,
        pads_before = array<i64: 0, 0>, pads_after = array<i64: 0, 0>} : (!x, !pointwise) -> !x
    graph.yield %c : !x
  }
  %1 = graph.fusion -> !x {
    %c = graph.conv %0, %d {strides = array<i64: 1, 1>, dilations = array<i64: 1, 1>, groups = 4,
        pads_before = array<i64: 1, 1>, pads_after = array<i64: 1, 1>} : (!x, !depthwise) -> !x
    graph.yield %c : !x
  }
  return %0, %1 : !x, !x
}
