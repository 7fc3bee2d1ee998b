include "mlir/Pass/PassBase.td"

def HoistRelabelingsPass : Pass<"qnn-hoist-relabelings", "ModuleOp"> {
  let summary = "Moves casts that add or drop an encoding out of qnn partitions";
  let description = [{
    Outside, they are views of the same bytes, and cost nothing.

    ```mlir
    %y = graph.partition "qnn" { %q = graph.cast %bytes  graph.tanh %q }
    ```
    becomes
    ```mlir
    %q = graph.cast %bytes
    %y = graph.partition "qnn" { graph.tanh %q }
    ```
  }];
}

def BuildContextsPass : Pass<"qnn-build-contexts", "ModuleOp"> {
  let summary = "Has Qualcomm's compiler build each partition for each SoC";
  let description = [{
    It is given the partition as QDQ ONNX, through ONNX Runtime's plug-in.

    ```mlir
    %y = graph.partition "qnn" { ... }
    ```
    becomes
    ```mlir
    %y = graph.partition "qnn" { ... } {qnn.contexts = dense_resource<...>}
    ```
  }];
  let dependentDialects = ["QnnDialect", "func::FuncDialect"];
}

def ConvertPartitionsPass : Pass<"qnn-convert-partitions", "ModuleOp"> {
  let summary = "Turns each qnn partition into a graph and a dispatch of it";
  let description = [{
    Constants are laid out as QNN wants them and become operands of the
    dispatch, so that they go to the weights file like any others.

    ```mlir
    %w = graph.constant ... : tensor<8x4xf32>
    %y = graph.partition "qnn" { graph.matmul %x, %w }
    ```
    becomes
    ```mlir
    qnn.graph @qnn0(%x: tensor<1x8xf32>) attributes {soc = "SM8650"} {
      %w = qnn.static : tensor<4x8xf32>
      %y = qnn.FullyConnected %x, %w {keep_dims = true}
      qnn.return %y
    }
    %w = graph.constant ... : tensor<4x8xf32>
    %y = graph.dispatch @qnn0[0](%x, %w)
    ```
  }];
  let dependentDialects = ["QnnDialect"];
}

def SerializePass : Pass<"qnn-serialize", "ModuleOp"> {
  let summary = "Writes each graph as a delegate's blob, and plans its memory";
  let description = [{
    The intermediates share a workspace, which each dispatch then asks for.

    ```mlir
    qnn.graph @qnn0(%x: tensor<16xf32>) { qnn.Relu ...  qnn.Tanh ... }
    %y = graph.dispatch @qnn0[0](%x)
    ```
    becomes
    ```mlir
    program.delegate @qnn0 "qnn" dense<...>
    %y = graph.dispatch @qnn0[0](%x) workspace 64
    ```
  }];
  let dependentDialects = ["program::ProgramDialect"];
}
