include "mlir/Pass/PassBase.td"

def PlacePass : Pass<"precast-place", "ModuleOp"> {
  let summary = "Offers each op to the module's backends in order";
  let description = [{
    The first backend to accept an op gets it, and those before it leave their
    reasons. Any earlier placement is replaced. With final types, a quantized op
    that only a delegate could run, and that none took, becomes the float op
    between conversions.

    ```mlir
    %y = graph.sqrt %x
    ```
    becomes
    ```mlir
    %y = graph.sqrt %x {graph.placement = "cpu", graph.declined = {qnn = "..."}}
    ```
  }];
  let options = [
    Option<"quantizing", "quantizing", "bool", "false",
           "The float ops are about to be quantized">,
  ];
}
