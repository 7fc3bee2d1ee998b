include "mlir/Pass/PassBase.td"

def FormPartitionsPass : Pass<"form-partitions", "ModuleOp"> {
  let summary = "Gathers placed ops into few partitions, with no cycle among "
                "them";
  let description = [{
    A partition takes every op of its backend that is ready or becomes so. The
    backends take turns, the least preferred first, so that the most preferred
    one waits until the most is ready for it. Portable ops stay outside, and
    each region of a branch or loop has its own partitions. The
    function's `program.report` records the partitions and each fallback.

    ```mlir
    %0 = graph.tanh %x {graph.placement = "qnn"}
    %1 = graph.sqrt %x {graph.placement = "cpu"}
    %2 = graph.add %0, %1 {graph.placement = "qnn"}
    ```
    becomes
    ```mlir
    %1 = graph.partition "cpu" { graph.sqrt ... }
    %2 = graph.partition "qnn" { graph.tanh ...  graph.add ... }
    ```
  }];
  let dependentDialects = ["program::ProgramDialect"];
}

def RequireDelegationPass : Pass<"require-delegation", "ModuleOp"> {
  let summary = "Fails if a backend declined any op";
  let description = [{
    It changes nothing. With `backend=qnn`,

    ```mlir
    %y = graph.sqrt %x {graph.declined = {qnn = "..."}} loc("norm")
    ```
    is an error that lists the node "norm" and the reason.
  }];
  let options = [
    Option<"backend", "backend", "std::string", "",
           "The backend that must take every op">,
  ];
}
