// RUN: precast-opt %s --apply-backend-rewrites --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-LABEL: @canonicalizes
// CHECK-NEXT: graph.reshape
module attributes {graph.backends = [#graph.backend<"cpu", "x86-64">]} {
  func.func @canonicalizes(%x: tensor<1x4xf32>) -> tensor<4x1xf32> {
    %0 = graph.transpose %x {permutation = array<i64: 1, 0>} : (tensor<1x4xf32>) -> tensor<4x1xf32>
    return %0 : tensor<4x1xf32>
  }
}

// -----

// CHECK-LABEL: @op_that_the_backend_lacks
// CHECK-NEXT: graph.sigmoid
// CHECK-NEXT: graph.mul
module attributes {graph.backends = [#graph.backend<"qnn", "SM8650">]} {
  func.func @op_that_the_backend_lacks(%x: tensor<4xf32>) -> tensor<4xf32> {
    %0 = graph.silu %x : (tensor<4xf32>) -> tensor<4xf32>
    return %0 : tensor<4xf32>
  }
}

// -----

// expected-error @unknown {{unknown backend "abacus"}}
module attributes {graph.backends = [#graph.backend<"abacus", "">]} {}
