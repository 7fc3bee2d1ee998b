include "mlir/Pass/PassBase.td"

def PinNodesPass : Pass<"pin-nodes", "ModuleOp"> {
  let summary = "Marks the ops of source nodes with the backend that they must "
                "run on";
  let description = [{
    A pattern is a node's name. If no node has that name, `*` in it stands for
    any run of characters and `?` for one. The last pin to match an op wins.
    With `pins=head/*=cpu`,

    ```mlir
    %y = graph.sqrt %x loc("head/norm")
    ```
    becomes
    ```mlir
    %y = graph.sqrt %x {graph.pinned = "cpu"} loc("head/norm")
    ```
  }];
  let options = [
    ListOption<"pins", "pins", "std::string", "Each is PATTERN=BACKEND">,
    Option<"again", "again", "bool", "false",
           "Ops have been replaced since they were pinned, so a pattern need "
           "not match, and new conversions stay free">,
  ];
}

def PlacePass : Pass<"precast-place", "ModuleOp"> {
  let summary = "Offers each op to the module's backends in order";
  let description = [{
    The first backend to accept an op gets it, and those before it leave their
    reasons. A pinned op is offered to one backend, which must accept it.

    ```mlir
    %y = graph.sqrt %x
    ```
    becomes
    ```mlir
    %y = graph.sqrt %x {graph.placement = "cpu", graph.declined = {qnn = "..."}}
    ```

    Unless a delegate has the whole method, it then gives up islands that
    compute nothing, fringes that add to its transfers, and islands that take
    longer than they would on the next backend. Those verdicts hold when the
    pass runs again. All else about an earlier placement is replaced.

    With final types, a quantized op that only a delegate could run, and that
    none took, becomes the float op between conversions.
  }];
  let options = [
    Option<"quantizing", "quantizing", "bool", "false",
           "The float ops are about to be quantized">,
    Option<"activationBits", "activation-bits", "unsigned", "8",
           "The width that activations will then have">,
    Option<"ignoreCosts", "ignore-costs", "bool", "false",
           "A delegate gives up only the islands that compute nothing">,
    Option<"offerOnly", "offer-only", "bool", "false",
           "A delegate gives up nothing, which shows what it accepts">,
  ];
}
