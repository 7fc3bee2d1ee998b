// RUN: precast-opt %s --cpu-generate-kernels --split-input-file | FileCheck %s

!x = tensor<12x1xf32>
!w = tensor<1x16xf32>
!y = tensor<12x16xf32>

// A float tile on AVX2 is 6 rows by 2 vectors, and needs no scratch.
// CHECK: func.func @kernel0({{.*}}cpu.scratch_bytes = 0
// CHECK-COUNT-12: vector.fma {{.*}} : vector<8xf32>
// CHECK-NOT: vector.fma
// CHECK-LABEL: func.func @float_tile
module attributes {graph.backends = [#graph.backend<"cpu", "x86-64-v3">]} {
  func.func @float_tile(%x: !x) -> !y {
    %w = graph.constant dense<1.0> : !w
    %y = graph.fusion -> !y {
      %0 = graph.matmul %x, %w : (!x, !w) -> !y
      graph.yield %0 : !y
    }
    return %y : !y
  }
}

// -----

!a = tensor<6x2x!quant.uniform<u8:f32, 0.5:3>>
!b = tensor<6x2x!quant.uniform<u8:f32, 0.25:9>>
!w = tensor<2x2x!quant.uniform<i8:f32, 0.1>>

// Scales are data, so one kernel serves both. The weights stay 8 bits wide, with
// each channel's step side by side.
// CHECK: "llvm.x86.avx2.pmadd.ub.sw"
// CHECK-NOT: @kernel1
// CHECK-LABEL: func.func @integer_tiles
// CHECK: graph.constant dense<{{\[+}}1], [3], [0], [0]], {{\[+}}2], [4], {{.*}} : tensor<1x1x8x4x1xi8>
// CHECK: graph.dispatch @cpu[0]
// CHECK: graph.dispatch @cpu[0]
module attributes {graph.backends = [#graph.backend<"cpu", "x86-64-v3">]} {
  func.func @integer_tiles(%x: !a) -> !a {
    %w = graph.constant dense<[[1, 2], [3, 4]]> : tensor<2x2xi8> as !w
    %y = graph.fusion -> !b {
      %0 = graph.matmul %x, %w : (!a, !w) -> !b
      graph.yield %0 : !b
    }
    %z = graph.fusion -> !a {
      %0 = graph.matmul %y, %w : (!b, !w) -> !a
      graph.yield %0 : !a
    }
    return %z : !a
  }
}

// -----

!x = tensor<8x1x!quant.uniform<u8:f32, 0.5>>
!w = tensor<1x4x!quant.uniform<i8:f32, 0.1>>
!y = tensor<8x4x!quant.uniform<u8:f32, 0.5>>

// A target with no dot product still multiplies in vectors.
// CHECK: arith.muli {{.*}} : vector<4xi32>
// CHECK-LABEL: func.func @untuned
module attributes {graph.backends = [#graph.backend<"cpu", "aarch64">]} {
  func.func @untuned(%x: !x) -> !y {
    %w = graph.constant dense<1> : tensor<1x4xi8> as !w
    %y = graph.fusion -> !y {
      %0 = graph.matmul %x, %w : (!x, !w) -> !y
      graph.yield %0 : !y
    }
    return %y : !y
  }
}
