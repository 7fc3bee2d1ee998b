include "mlir/Pass/PassBase.td"

def LowerPass : Pass<"precast-lower", "ModuleOp"> {
  let summary = "Has each backend turn its partitions into delegate calls";
  let description = [{
    ```mlir
    %y = graph.partition "cpu" { ... }
    ```
    becomes
    ```mlir
    program.delegate @cpu "cpu" dense<...>
    %y = graph.dispatch @cpu[0](%x)
    ```
  }];
}
