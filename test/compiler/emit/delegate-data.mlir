// RUN: rm -rf %t && mkdir %t
// RUN: precast-opt %s --precast-emit=path=%t/model.precast -o /dev/null
// RUN: od -An -c -j64 %t/model.weights | FileCheck %s

// The data follows the header of the weights file.
// CHECK: N P U
program.delegate @npu "abacus" {data = dense<[78, 80, 85]> : tensor<3xi8>, is_optional}
    dense<1> : tensor<2xi8>

program.method @forward {
  program.return
}
