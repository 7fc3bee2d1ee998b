#ifndef PRECAST_DIALECTS_GRAPH_CONTROLOPS_TD
#define PRECAST_DIALECTS_GRAPH_CONTROLOPS_TD

include "dialects/graph/GraphBase.td"

// Their regions use values from above freely. A condition is a tensor of one
// i1, so that any op can compute it.
class Graph_ControlOp<string mnemonic, list<Trait> traits = []>
    : Graph_Op<mnemonic, !listconcat(traits, [
        RecursiveMemoryEffects, SingleBlockImplicitTerminator<"YieldOp">])> {
  let results = (outs Variadic<Graph_Tensor>:$results);
  let hasVerifier = 1;
}

def Graph_IfOp : Graph_ControlOp<"if", [NoRegionArguments]> {
  let summary = "Runs one of two regions";
  let description = [{
    ```mlir
    %y = graph.if %wanted : tensor<i1> -> tensor<4xf32> {
      %0 = graph.tanh %x : (tensor<4xf32>) -> tensor<4xf32>
      graph.yield %0 : tensor<4xf32>
    } else {
      graph.yield %x : tensor<4xf32>
    }
    ```
  }];
  let arguments = (ins Graph_Tensor:$condition);
  let regions = (region SizedRegion<1>:$thenRegion, SizedRegion<1>:$elseRegion);
  let assemblyFormat = [{
    $condition `:` type($condition) (`->` type($results)^)? $thenRegion `else`
    $elseRegion attr-dict
  }];
}

def Graph_AlternativesOp : Graph_ControlOp<"alternatives", [NoRegionArguments]> {
  let summary = "Runs its first region on a device that has the delegates for "
                "it, and else the second, which means the same";
  let description = [{
    ```mlir
    %y = graph.alternatives -> tensor<4xf32> {
      %0 = graph.dispatch @qnn0[0](%x) : (tensor<4xf32>) -> tensor<4xf32>
      graph.yield %0 : tensor<4xf32>
    } else {
      %0 = graph.dispatch @cpu[0](%x) : (tensor<4xf32>) -> tensor<4xf32>
      graph.yield %0 : tensor<4xf32>
    }
    ```
  }];
  let regions = (region SizedRegion<1>:$preferred, SizedRegion<1>:$fallback);
  let assemblyFormat =
      "(`->` type($results)^)? $preferred `else` $fallback attr-dict";
  let hasVerifier = 0;
}

def Graph_WhileOp : Graph_ControlOp<"while"> {
  let summary = "Replaces values by those that its region yields, for as long "
                "as the first is true";
  let description = [{
    ```mlir
    %done, %y = graph.while %go, %x : (tensor<i1>, tensor<f32>)
        -> (tensor<i1>, tensor<f32>) {
    ^step(%again: tensor<i1>, %value: tensor<f32>):
      %twice = graph.add %value, %value : ...
      %small = graph.compare less %twice, %limit : ...
      graph.yield %small, %twice : tensor<i1>, tensor<f32>
    }
    ```
  }];
  let arguments = (ins Variadic<Graph_Tensor>:$initial);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat =
      "$initial `:` functional-type($initial, $results) $region attr-dict";
}

def Graph_RepeatOp : Graph_ControlOp<"repeat"> {
  let summary = "Takes a fixed number of steps, and stacks values from each";
  let description = [{
    The region gets the step's number and the carried values. It yields their
    replacements, and then any values to stack along a new first axis. If the
    extent of that varies, it is the number of steps, and `count` is its bound.

    ```mlir
    %sum, %sums = graph.repeat 100 (%zero) : (tensor<f32>)
        -> (tensor<f32>, tensor<100xf32>) {
    ^step(%index: tensor<i64>, %value: tensor<f32>):
      %term = graph.gather %x, %index {axis = 0} : ...
      %next = graph.add %value, %term : ...
      graph.yield %next, %next : tensor<f32>, tensor<f32>
    }
    ```
  }];
  let arguments = (ins ConfinedAttr<I64Attr, [IntPositive]>:$count,
                       Variadic<Graph_Tensor>:$initial);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = [{
    $count ` ` `(` $initial `)` `:` functional-type($initial, $results) $region
    attr-dict
  }];
  let extraClassDeclaration = [{
    SmallVector<Type> getYieldedTypes();
  }];
}

#endif // PRECAST_DIALECTS_GRAPH_CONTROLOPS_TD
