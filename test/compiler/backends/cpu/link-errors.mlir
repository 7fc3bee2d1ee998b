// RUN: not precast-opt %s --cpu-link 2>&1 | FileCheck %s

// CHECK: cannot link the generated code: {{.*}}undefined symbol: elsewhere
module attributes {graph.backends = [#graph.backend<"cpu", "x86-64">]} {
  module @cpu {
    llvm.func @elsewhere()
    llvm.func @kernel0() attributes {cpu.items = 1, cpu.scratch_bytes = 0} {
      llvm.call @elsewhere() : () -> ()
      llvm.return
    }
  }
}
