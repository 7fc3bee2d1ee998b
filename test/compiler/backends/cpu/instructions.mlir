// Each target multiplies with its best instruction, at its full width.

// DEFINE: %{target} =
// DEFINE: %{prefix} =
// DEFINE: %{check} = precast compile %s -o %t.o --target %{target} \
// DEFINE:   --emit object --external-weights > /dev/null && \
// DEFINE:   llvm-objcopy --strip-all %t.o - | llvm-objdump -d - | \
// DEFINE:   FileCheck %s --check-prefix=%{prefix}

// REDEFINE: %{target} = x86-64-v2
// REDEFINE: %{prefix} = SSSE3
// RUN: %{check}
// SSSE3-DAG: pmaddubsw {{.*}}%xmm
// SSSE3-DAG: mulps {{.*}}%xmm

// REDEFINE: %{target} = x86-64-v3
// REDEFINE: %{prefix} = AVX2
// RUN: %{check}
// AVX2-DAG: vpmaddubsw {{.*}}%ymm
// AVX2-DAG: vfmadd231ps {{.*}}%ymm

// REDEFINE: %{target} = x86-64-v3-vnni
// REDEFINE: %{prefix} = AVXVNNI
// RUN: %{check}
// AVXVNNI: {vex}{{.*}}vpdpbusd {{.*}}%ymm

// REDEFINE: %{target} = x86-64-v4
// REDEFINE: %{prefix} = AVX512
// RUN: %{check}
// AVX512-DAG: vpmaddubsw {{.*}}%zmm
// AVX512-DAG: vfmadd231ps {{.*}}%zmm

// REDEFINE: %{target} = x86-64-v4-vnni
// REDEFINE: %{prefix} = AVX512VNNI
// RUN: %{check}
// AVX512VNNI: vpdpbusd {{.*}}%zmm

// REDEFINE: %{target} = aarch64
// REDEFINE: %{prefix} = NEON
// RUN: %{check}
// NEON-DAG: smlal2 {{.*}}.h[7]
// NEON-DAG: fmla {{.*}}.s[3]

// REDEFINE: %{target} = aarch64-dotprod
// REDEFINE: %{prefix} = DOTPROD
// RUN: %{check}
// DOTPROD: sdot {{.*}}.4b[3]

// REDEFINE: %{target} = aarch64-i8mm
// REDEFINE: %{prefix} = I8MM
// RUN: %{check}
// I8MM: smmla

!floats = tensor<64x64xf32>
!bytes = tensor<64x64x!quant.uniform<u8:f32, 0.5:3>>
!weights = tensor<64x64x!quant.uniform<i8:f32, 0.1>>

func.func @forward(%x: !floats {graph.name = "x"}) -> (!floats {graph.name = "y"}) {
  %w = graph.constant dense<1.0> : !floats
  %v = graph.constant dense<1> : tensor<64x64xi8> as !weights
  %0 = graph.matmul %x, %w : (!floats, !floats) -> !floats
  %1 = graph.quantize %0 : (!floats) -> !bytes
  %2 = graph.matmul %1, %v : (!bytes, !weights) -> !bytes
  %3 = graph.dequantize %2 : (!bytes) -> !floats
  return %3 : !floats
}
