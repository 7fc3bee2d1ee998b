// RUN: precast-opt %s --recompose --fold-into-linear | FileCheck %s

!t = tensor<2x4xf32>
!scalar = tensor<1x1xf32>
!column = tensor<2x1xf32>

// CHECK-LABEL: @silu
// CHECK-NEXT: graph.silu %arg0
// CHECK-NEXT: return
func.func @silu(%x: !t) -> !t {
  %0 = graph.sigmoid %x : (!t) -> !t
  %1 = graph.mul %0, %x : (!t, !t) -> !t
  return %1 : !t
}

// CHECK-LABEL: @gate_of_something_else
// CHECK-NOT: graph.silu
func.func @gate_of_something_else(%x: !t, %y: !t) -> !t {
  %0 = graph.sigmoid %y : (!t) -> !t
  %1 = graph.mul %0, %x : (!t, !t) -> !t
  return %1 : !t
}

// CHECK-LABEL: @hard_swish
// CHECK-NEXT: graph.hard_swish %arg0
// CHECK-NEXT: return
func.func @hard_swish(%x: !t) -> !t {
  %three = graph.constant dense<3.0> : !scalar
  %six = graph.constant dense<6.0> : !scalar
  %0 = graph.add %x, %three : (!t, !scalar) -> !t
  %1 = graph.clamp %0 {min = 0.0 : f32, max = 6.0 : f32} : (!t) -> !t
  %2 = graph.mul %x, %1 : (!t, !t) -> !t
  %3 = graph.div %2, %six : (!t, !scalar) -> !t
  return %3 : !t
}

// CHECK-LABEL: @gelu
// CHECK-NEXT: graph.gelu %arg0
// CHECK-NEXT: return
func.func @gelu(%x: !t) -> !t {
  %root = graph.constant dense<1.41421356> : !scalar
  %one = graph.constant dense<1.0> : !scalar
  %half = graph.constant dense<0.5> : !scalar
  %0 = graph.div %x, %root : (!t, !scalar) -> !t
  %1 = graph.math erf %0 : (!t) -> !t
  %2 = graph.add %one, %1 : (!scalar, !t) -> !t
  %3 = graph.mul %half, %x : (!scalar, !t) -> !t
  %4 = graph.mul %3, %2 : (!t, !t) -> !t
  return %4 : !t
}

// CHECK-LABEL: @layer_norm
// CHECK-DAG: %[[SCALE:.*]] = graph.constant dense<2.0
// CHECK-DAG: %[[BIAS:.*]] = graph.constant dense<3.0
// CHECK: graph.layer_norm %arg0, %[[SCALE]], %[[BIAS]] {epsilon = 2.500000e-01
// CHECK-NEXT: return
func.func @layer_norm(%x: !t) -> !t {
  %epsilon = graph.constant dense<0.25> : !scalar
  %scale = graph.constant dense<2.0> : tensor<1x4xf32>
  %bias = graph.constant dense<3.0> : tensor<1x4xf32>
  %0 = graph.reduce_mean %x {axes = array<i64: 1>} : (!t) -> !column
  %1 = graph.sub %x, %0 : (!t, !column) -> !t
  %2 = graph.mul %1, %1 : (!t, !t) -> !t
  %3 = graph.reduce_mean %2 {axes = array<i64: 1>} : (!t) -> !column
  %4 = graph.add %3, %epsilon : (!column, !scalar) -> !column
  %5 = graph.sqrt %4 : (!column) -> !column
  %6 = graph.div %1, %5 : (!t, !column) -> !t
  %7 = graph.mul %6, %scale : (!t, tensor<1x4xf32>) -> !t
  %8 = graph.add %7, %bias : (!t, tensor<1x4xf32>) -> !t
  return %8 : !t
}

// CHECK-LABEL: @rms_norm
// CHECK: graph.rms_norm %arg0
// CHECK-NEXT: return
func.func @rms_norm(%x: !t) -> !t {
  %one = graph.constant dense<1.0> : !scalar
  %0 = graph.mul %x, %x : (!t, !t) -> !t
  %1 = graph.reduce_mean %0 {axes = array<i64: 1>} : (!t) -> !column
  %2 = graph.add %1, %one : (!column, !scalar) -> !column
  %3 = graph.sqrt %2 : (!column) -> !column
  %4 = graph.div %one, %3 : (!scalar, !column) -> !column
  %5 = graph.mul %4, %x : (!column, !t) -> !t
  return %5 : !t
}
