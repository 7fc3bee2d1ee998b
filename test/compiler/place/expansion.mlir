// RUN: precast-opt %s --precast-place --split-input-file | FileCheck %s
// RUN: precast-opt %s --precast-place=quantizing --split-input-file | FileCheck %s --check-prefix=EARLY

!x = tensor<2x4x!quant.uniform<u8:f32, 0.5:128>>
!scale = tensor<4x!quant.uniform<u8:f32, 0.25>>

// CHECK-LABEL: @cpu_takes_the_float_op
// CHECK-NEXT: graph.dequantize %arg0 {graph.placement = "cpu"}
// CHECK-NEXT: graph.constant dense<2.0{{.*}} : tensor<4xf32>
// CHECK-NEXT: graph.layer_norm {{.*}} : f32, graph.placement = "cpu"}
// CHECK-NEXT: graph.quantize %{{.*}} {graph.placement = "cpu"}
// EARLY-NOT: graph.dequantize
// EARLY: graph.layer_norm {{.*}}cpu = "it has no quantized form
module attributes {graph.backends = [#graph.backend<"cpu", "x86-64">]} {
  func.func @cpu_takes_the_float_op(%x: !x) -> !x {
    %scale = graph.constant dense<8> : tensor<4xui8> as !scale
    %0 = graph.layer_norm %x, %scale {epsilon = 0.5 : f32} : (!x, !scale) -> !x
    return %0 : !x
  }
}

// -----

!x = tensor<1x1x1x1x2x2x2x!quant.uniform<u8:f32, 0.5:128>>

// CHECK-LABEL: @delegate_keeps_its_reason
// CHECK: graph.math exp %{{.*}} {graph.declined = {qnn = "{{[^"]+}}"}, graph.placement = "cpu"}
module attributes {graph.backends = [#graph.backend<"qnn", "SM8650">,
                                     #graph.backend<"cpu", "x86-64">]} {
  func.func @delegate_keeps_its_reason(%x: !x) -> !x {
    %0 = graph.math exp %x : (!x) -> !x
    return %0 : !x
  }
}
