// RUN: precast-opt %s --cpu-link | FileCheck %s

// The image carries the memcpy that this needs. Its identifier is "PCPU".
// CHECK: program.delegate @cpu "cpu" {code_alignment = 64 : i64} dense<"0x{{........}}50435055
// CHECK-NOT: llvm.func
module attributes {graph.backends = [#graph.backend<"cpu", "x86-64">]} {
  module @cpu {
    llvm.func @kernel0(%to: !llvm.ptr, %from: !llvm.ptr, %size: i64)
        attributes {cpu.items = 1, cpu.scratch_bytes = 0} {
      "llvm.intr.memcpy"(%to, %from, %size) <{isVolatile = false}>
          : (!llvm.ptr, !llvm.ptr, i64) -> ()
      llvm.return
    }
  }
}
