include "mlir/Pass/PassBase.td"

def EmitPass : Pass<"precast-emit", "ModuleOp"> {
  let summary = "Writes the program file and its weights";
  let description = [{
    The IR stays as it is. With `path=model.precast`,

    ```mlir
    program.method @forward { %w = program.constant(...) ... }
    ```
    gives `model.precast` with the method, and `model.weights` with the
    constant. An earlier pair of files stays usable until the new one is.
  }];
  let options = [
    Option<"path", "path", "std::string", "", "Where to write the program">,
  ];
}
