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

// expected-error @unknown {{unknown backend "abacus"}}
module attributes {graph.backends = [#graph.backend<"abacus", "">]} {}
