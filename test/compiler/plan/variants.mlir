// RUN: precast-opt %s --split-input-file --convert-to-program --verify-diagnostics | FileCheck %s

// CHECK-LABEL: program.method @f {
// CHECK: %[[N:.*]] = program.symbol "n" from 2 to 5 {values = array<i64: 2, 5>}
// CHECK: %[[X:.*]] = program.input "input0"(%[[N]])
// CHECK: program.check
// CHECK: program.output "output0"(%[[N]])
// CHECK: program.branch
// CHECK: program.view %[[X]] : {{.*}} to <2xf32>
// CHECK: program.view %[[X]] : {{.*}} to <5xf32>
// CHECK-NOT: program.method
func.func @f.0(%x: tensor<2xf32>) -> tensor<2xf32>
    attributes {graph.variant = {method = "f", dims = {n = 2}}} {
  return %x : tensor<2xf32>
}
func.func @f.1(%x: tensor<5xf32>) -> tensor<5xf32>
    attributes {graph.variant = {method = "f", dims = {n = 5}}} {
  return %x : tensor<5xf32>
}

// -----

// expected-error @+1 {{with n=1 and with n=5, output 0 has another rank or type}}
func.func @f.0(%x: tensor<1xf32>) -> tensor<f32>
    attributes {graph.variant = {method = "f", dims = {n = 1}}} {
  %0 = graph.reshape %x : (tensor<1xf32>) -> tensor<f32>
  return %0 : tensor<f32>
}
func.func @f.1(%x: tensor<5xf32>) -> tensor<5xf32>
    attributes {graph.variant = {method = "f", dims = {n = 5}}} {
  return %x : tensor<5xf32>
}

// -----

// expected-error @+1 {{to be a method's name and its dims}}
func.func @f() attributes {graph.variant = "f"} {
  return
}
