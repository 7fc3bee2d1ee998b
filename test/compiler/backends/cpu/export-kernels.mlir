// RUN: precast-opt %s --cpu-export-kernels | FileCheck %s

// CHECK: llvm.func @kernel0(%[[BUFFERS:.*]]: !llvm.ptr, %{{.*}}: !llvm.ptr, %{{.*}}: i64, %{{.*}}: i64, %{{.*}}: !llvm.ptr) -> i32
// CHECK-SAME: cpu.items = 3
// CHECK: llvm.getelementptr %[[BUFFERS]][1]
// CHECK: llvm.call @kernel0.body
// CHECK: llvm.func internal @kernel0.body(%{{.*}}: !llvm.ptr {llvm.noalias}, {{.*}}always_inline
llvm.func @kernel0(%x: !llvm.ptr, %y: !llvm.ptr, %begin: i64, %end: i64, %scratch: !llvm.ptr)
    attributes {cpu.items = 3, cpu.scratch_bytes = 0} {
  llvm.return
}
