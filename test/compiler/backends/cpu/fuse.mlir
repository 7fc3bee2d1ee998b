// RUN: precast-opt %s --cpu-fuse | FileCheck %s

!t = tensor<4x4xf32>

// CHECK-LABEL: @residual_and_activation
// CHECK-NEXT: graph.fusion
// CHECK-NEXT: graph.matmul
// CHECK-NEXT: graph.yield
// CHECK: graph.fusion
// CHECK-NEXT: graph.matmul
// CHECK-NEXT: graph.add
// CHECK-NEXT: graph.clamp
func.func @residual_and_activation(%x: !t, %w: !t) -> !t {
  %y = graph.partition "cpu" -> !t {
    %0 = graph.matmul %x, %w : (!t, !t) -> !t
    %1 = graph.matmul %w, %x : (!t, !t) -> !t
    %2 = graph.add %0, %1 : (!t, !t) -> !t
    %3 = graph.clamp %2 {min = 0.0 : f32, max = 6.0 : f32} : (!t) -> !t
    graph.yield %3 : !t
  }
  return %y : !t
}

// CHECK-LABEL: @value_with_two_uses_inside
// CHECK-NEXT: graph.fusion
// CHECK-NOT: graph.fusion
// CHECK: return
func.func @value_with_two_uses_inside(%x: !t) -> !t {
  %y = graph.partition "cpu" -> !t {
    %0 = graph.matmul %x, %x : (!t, !t) -> !t
    %1 = graph.sigmoid %0 : (!t) -> !t
    %2 = graph.mul %0, %1 : (!t, !t) -> !t
    graph.yield %2 : !t
  }
  return %y : !t
}

// CHECK-LABEL: @value_that_is_needed_outside
// CHECK-COUNT-2: graph.fusion
func.func @value_that_is_needed_outside(%x: !t) -> (!t, !t) {
  %y:2 = graph.partition "cpu" -> !t, !t {
    %0 = graph.matmul %x, %x : (!t, !t) -> !t
    %1 = graph.tanh %0 : (!t) -> !t
    graph.yield %0, %1 : !t, !t
  }
  return %y#0, %y#1 : !t, !t
}

// CHECK-LABEL: @broadcast_value
// CHECK-COUNT-2: graph.fusion
func.func @broadcast_value(%x: !t, %gate: tensor<1x4xf32>) -> !t {
  %y = graph.partition "cpu" -> !t {
    %0 = graph.sigmoid %gate : (tensor<1x4xf32>) -> tensor<1x4xf32>
    %1 = graph.mul %x, %0 : (!t, tensor<1x4xf32>) -> !t
    graph.yield %1 : !t
  }
  return %y : !t
}
