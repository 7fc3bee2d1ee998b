include "mlir/Pass/PassBase.td"

def ConvertToProgramPass : Pass<"convert-to-program", "ModuleOp"> {
  let summary = "Turns functions over tensors into methods over buffers";
  let description = [{
    A dispatch becomes a delegate call, a reshape a view, and any other op a
    portable call. Branches and loops become blocks. Alternatives become a branch
    on whether the preferred delegates are available, and those become optional.
    A result is computed directly in the caller's buffer, and a state's next
    value in the state if nothing still reads the old. The variants of a method
    become branches on the extents of its inputs.

    ```mlir
    func.func @f(%x: tensor<4xf32> {graph.name = "x"})
        -> (tensor<4xf32> {graph.name = "y"}) {
      %y = graph.tanh %x
      return %y
    }
    ```
    becomes
    ```mlir
    program.method @f {
      %x = program.input "x" : <4xf32>
      %y = program.output "y" : <4xf32>
      program.kernel "tanh" ins(%x) outs(%y)
      program.return
    }
    ```
  }];
  let dependentDialects = ["program::ProgramDialect"];
}

def ReuseBuffersPass : Pass<"reuse-buffers", "program::MethodOp"> {
  let summary = "Computes in place where a call allows it and its input ends";
  let description = [{
    ```mlir
    %1 = program.alloc : <16xf32>
    program.kernel "tanh" ins(%0) outs(%1) {reusable = array<i32: 0>}
    ```
    becomes, if nothing reads `%0` later,
    ```mlir
    program.kernel "tanh" ins(%0) outs(%0) {reusable = array<i32: 0>}
    ```
  }];
}

def AssignOffsetsPass : Pass<"assign-offsets", "program::MethodOp"> {
  let summary = "Places buffers in the arena, sharing memory where it can";
  let description = [{
    ```mlir
    %0 = program.alloc : <16xf32>
    %1 = program.alloc : <16xf32>
    ```
    becomes, if both are live at once,
    ```mlir
    %0 = program.alloc at 0 : <16xf32>
    %1 = program.alloc at 64 : <16xf32>
    ```
  }];
}
