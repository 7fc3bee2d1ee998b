// RUN: precast-opt %s --split-input-file --convert-to-program | FileCheck %s

!rows = tensor<8xf32, #graph.extents<"n" from 1 to 8>>
!joined = tensor<16xf32, #graph.extents<2 * "n" from 1 to 8>>

// CHECK-LABEL: program.method @derived {
// CHECK: %[[N:.*]] = program.symbol "n" from 1 to 8
// CHECK: program.input "input0"(%[[N]])
// CHECK: %[[TWICE:.*]] = program.compute mul {{.*}}%[[N]]
// CHECK: program.output "output0"(%[[TWICE]])
// CHECK-NOT: program.branch
func.func @derived(%x: !rows) -> !joined {
  %0 = graph.concat %x, %x {axis = 0} : (!rows, !rows) -> !joined
  return %0 : !joined
}

// -----

!rows = tensor<8xf32, #graph.extents<"n" from 1 to 8>>
!found = tensor<8xf32, #graph.extents<"found" from 0 to 8>>

// CHECK-LABEL: program.method @counted {
// CHECK: program.check {{.*}}found
// CHECK: program.check {{.*}}"too few"
func.func @counted(%x: !rows, %count: tensor<i64>) -> !found {
  graph.bind <"found" from 0 to 8> to %count : tensor<i64>
  graph.require <"found" from 0 to 8, "n" from 1 to 8>, "too few"
  %0 = graph.reshape %x : (!rows) -> !found
  return %0 : !found
}
