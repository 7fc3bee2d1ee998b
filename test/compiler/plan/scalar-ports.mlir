// RUN: precast-opt %s --convert-to-program --split-input-file --verify-diagnostics | FileCheck %s

// CHECK: program.scalar_input "gain" float {fixed = 4611686018427387904 : i64}
// CHECK: %[[N:.*]] = program.scalar_input "n" int {range = array<i64: 0, 9>}
// CHECK: program.kernel "fill_scalar" {{.*}} reads(%[[N]])
// CHECK: %[[M:.*]] = program.kernel "read_scalar"
// CHECK: program.scalar_output "m" int %[[M]] {position = 0 : i64}
func.func @forward(
    %gain: tensor<f64> {graph.name = "gain", graph.scalar = 2.0},
    %n: tensor<i64> {graph.name = "n", graph.scalar = array<i64: 0, 9>})
    -> (tensor<i64> {graph.name = "m", graph.scalar}) {
  %m = graph.add %n, %n : (tensor<i64>, tensor<i64>) -> tensor<i64>
  return %m : tensor<i64>
}

// -----

// expected-error @below {{does not suit a port of 'tensor<2xi64>'}}
func.func @forward(%n: tensor<2xi64> {graph.scalar}) -> tensor<2xi64> {
  return %n : tensor<2xi64>
}
