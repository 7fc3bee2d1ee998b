include "mlir/Pass/PassBase.td"

def AddAlternativesPass : Pass<"add-alternatives", "ModuleOp"> {
  let summary = "Puts the same ops, for the CPU, beside each partition of a "
                "delegate";
  let description = [{
    The copies share the constants, and appear in no report.

    ```mlir
    %y = graph.partition "qnn" { graph.tanh ... }
    ```
    becomes
    ```mlir
    %y = graph.alternatives {
      graph.partition "qnn" { graph.tanh ... }
    } else {
      graph.partition "cpu" { graph.tanh ... }
    }
    ```
  }];
  let dependentDialects = ["program::ProgramDialect"];
}

def CountMultipliesPass : Pass<"count-multiplies", "ModuleOp"> {
  let summary = "Counts the multiplications by weights, for reports";
  let description = [{
    Those of convolutions and of matmuls with constant weights count, and the
    second number is for operands of at most 8 bits on both sides.

    ```mlir
    func.func @f(%x: tensor<2x3xf32>) -> tensor<2x5xf32> {
      %y = graph.matmul %x, %constant
    ```
    gains `graph.multiplies = array<i64: 30, 0>`.
  }];
}

def FormPartitionsPass : Pass<"form-partitions", "ModuleOp"> {
  let summary = "Gathers placed ops into few partitions, with no cycle among "
                "them";
  let description = [{
    A partition takes every op of its backend that is ready or becomes so. The
    backends take turns, the least preferred first, so that the most preferred
    one has the fewest partitions that it can. A delegate's ops that only a later
    partition of its own needs go there. Portable ops stay outside, and each
    region of a branch or loop has its own partitions. The function's
    `program.report` records the partitions and each fallback.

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
  let summary = "Fails if anything would run outside a delegate";
  let description = [{
    It changes nothing. With `backend=qnn`,

    ```mlir
    %y = graph.sqrt %x {graph.declined = {qnn = "..."}} loc("norm")
    ```
    is an error that lists the node "norm" and the reason. So is an output that
    has to be copied. A pinned op is not, nor are idle ops beside it.
  }];
  let options = [
    Option<"backend", "backend", "std::string", "",
           "The backend that must take every op">,
  ];
}
