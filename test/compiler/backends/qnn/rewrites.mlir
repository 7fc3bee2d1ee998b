// RUN: precast-opt %s --apply-backend-rewrites | FileCheck %s

!unit = !quant.uniform<u8:f32, 0.005>
!wide = !quant.uniform<u16:f32, 0.5:32768>

module attributes {graph.backends = [#graph.backend<"qnn", "">]} {
  // CHECK-LABEL: @merges_axes_that_broadcast_alike
  // CHECK: graph.add {{.*}} (tensor<6x4x1x5x6xf32>, tensor<1x4x1x1x1xf32>)
  func.func @merges_axes_that_broadcast_alike(%x: tensor<2x3x4x1x5x6xf32>, %y: tensor<1x1x4x1x1x1xf32>) -> tensor<2x3x4x1x5x6xf32> {
    %0 = graph.add %x, %y : (tensor<2x3x4x1x5x6xf32>, tensor<1x1x4x1x1x1xf32>) -> tensor<2x3x4x1x5x6xf32>
    return %0 : tensor<2x3x4x1x5x6xf32>
  }

  // CHECK-LABEL: @merges_axes_that_move_together
  // CHECK: graph.transpose {{.*}} array<i64: 0, 2, 1, 3>{{.*}} (tensor<2x7x2x56xf32>)
  func.func @merges_axes_that_move_together(%x: tensor<1x2x7x2x7x8xf32>) -> tensor<1x2x2x7x7x8xf32> {
    %0 = graph.transpose %x {permutation = array<i64: 0, 1, 3, 2, 4, 5>} : (tensor<1x2x7x2x7x8xf32>) -> tensor<1x2x2x7x7x8xf32>
    return %0 : tensor<1x2x2x7x7x8xf32>
  }

  // CHECK-LABEL: @gives_a_window_a_height
  // CHECK: graph.max_pool {{.*}} size = array<i64: 1, 2>{{.*}} (tensor<1x1x8x3xf32>)
  func.func @gives_a_window_a_height(%x: tensor<1x8x3xf32>) -> tensor<1x4x3xf32> {
    %0 = graph.max_pool %x {size = array<i64: 2>, strides = array<i64: 2>, dilations = array<i64: 1>, pads_before = array<i64: 0>, pads_after = array<i64: 0>}
        : (tensor<1x8x3xf32>) -> tensor<1x4x3xf32>
    return %0 : tensor<1x4x3xf32>
  }

  // CHECK-LABEL: @moves_an_axis_and_cancels_transposes
  // CHECK-NEXT: graph.softmax %arg0 {axis = 1
  // CHECK-NEXT: graph.transpose
  // CHECK-NEXT: return
  func.func @moves_an_axis_and_cancels_transposes(%x: tensor<2x3xf32>) -> tensor<3x2xf32> {
    %0 = graph.transpose %x {permutation = array<i64: 1, 0>} : (tensor<2x3xf32>) -> tensor<3x2xf32>
    %1 = graph.softmax %0 {axis = 0} : (tensor<3x2xf32>) -> tensor<3x2xf32>
    return %1 : tensor<3x2xf32>
  }

  // CHECK-LABEL: @narrows_what_decides_an_index
  // CHECK: graph.mul {{.*}} -> tensor<2xi32>
  // CHECK: %[[FROM_START:.*]] = graph.select
  // CHECK: graph.gather %arg0, %[[FROM_START]]
  func.func @narrows_what_decides_an_index(%x: tensor<9xf32>, %i: tensor<2xi64>) -> tensor<2xf32> {
    %0 = graph.mul %i, %i : (tensor<2xi64>, tensor<2xi64>) -> tensor<2xi64>
    %1 = graph.gather %x, %0 {axis = 0} : (tensor<9xf32>, tensor<2xi64>) -> tensor<2xf32>
    return %1 : tensor<2xf32>
  }

  // CHECK-LABEL: @leaves_a_wide_result_wide
  // CHECK-NEXT: graph.mul {{.*}} -> tensor<2xi64>
  func.func @leaves_a_wide_result_wide(%i: tensor<2xi64>) -> tensor<2xi64> {
    %0 = graph.mul %i, %i : (tensor<2xi64>, tensor<2xi64>) -> tensor<2xi64>
    return %0 : tensor<2xi64>
  }

  // CHECK-LABEL: @makes_a_mask_finite
  // CHECK-NEXT: dense<[0.000000e+00, -1.000000e+04]>
  func.func @makes_a_mask_finite(%x: tensor<2xf32>) -> tensor<2xf32> {
    %mask = graph.constant dense<[0.0, 0xFF800000]> : tensor<2xf32>
    %0 = graph.add %x, %mask : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
    %1 = graph.softmax %0 {axis = 0} : (tensor<2xf32>) -> tensor<2xf32>
    return %1 : tensor<2xf32>
  }

  // CHECK-LABEL: @leaves_a_mask_that_others_read
  // CHECK-NEXT: 0xFF800000
  func.func @leaves_a_mask_that_others_read(%x: tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>) {
    %mask = graph.constant dense<[0.0, 0xFF800000]> : tensor<2xf32>
    %0 = graph.add %x, %mask : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
    %1 = graph.softmax %0 {axis = 0} : (tensor<2xf32>) -> tensor<2xf32>
    return %0, %1 : tensor<2xf32>, tensor<2xf32>
  }

  // CHECK-LABEL: @imposes_a_fixed_encoding
  // CHECK-NEXT: graph.sigmoid {{.*}} -> tensor<2x!quant.uniform<u8:f32, 3.906250e-03>>
  // CHECK-NEXT: graph.quantize
  func.func @imposes_a_fixed_encoding(%x: tensor<2x!unit>) -> tensor<2x!unit> {
    %0 = graph.sigmoid %x : (tensor<2x!unit>) -> tensor<2x!unit>
    return %0 : tensor<2x!unit>
  }

  // CHECK-LABEL: @makes_a_second_operand_symmetric
  // CHECK-NEXT: graph.quantize {{.*}} -> tensor<2x2x!quant.uniform<i16:f32,
  func.func @makes_a_second_operand_symmetric(%x: tensor<2x2x!wide>) -> tensor<2x2x!wide> {
    %0 = graph.matmul %x, %x : (tensor<2x2x!wide>, tensor<2x2x!wide>) -> tensor<2x2x!wide>
    return %0 : tensor<2x2x!wide>
  }
}
