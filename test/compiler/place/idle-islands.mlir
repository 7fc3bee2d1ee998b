// RUN: precast-opt %s --precast-place | FileCheck %s
// RUN: precast-opt %s --precast-place=offer-only | FileCheck %s --check-prefix=OFFERED

!t = tensor<2x2xf32>

module attributes {graph.backends = [#graph.backend<"qnn", "SM8650">,
                                     #graph.backend<"cpu", "x86-64">]} {
  // CHECK: graph.transpose {{.*}}qnn = "it only moves or converts data{{.*}}placement = "cpu"
  // CHECK: graph.tanh {{.*}}{qnn = "it is pinned to cpu"}{{.*}}placement = "cpu"
  // OFFERED: graph.transpose {{.*}}placement = "qnn"
  func.func @forward(%x: !t) -> !t {
    %0 = graph.transpose %x {permutation = array<i64: 1, 0>} : (!t) -> !t
    %1 = graph.tanh %0 {graph.pinned = "cpu"} : (!t) -> !t
    return %1 : !t
  }
}
