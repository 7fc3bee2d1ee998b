#ifndef PRECAST_DIALECTS_GRAPH_EXTENTOPS_TD
#define PRECAST_DIALECTS_GRAPH_EXTENTOPS_TD

include "dialects/graph/GraphAttrs.td"

// These carry extents between types and values. The planner turns them into
// work on registers, so they have no kernels.

def Graph_SizesOp : Graph_Op<"sizes", [Pure]> {
  let summary = "A small tensor of integers or bools whose elements are extents";
  let description = [{
    ```mlir
    %shape = graph.sizes <"n" from 1 to 8, 4> : tensor<2xi64>
    ```
  }];
  let arguments = (ins Graph_ExtentsAttr:$elements);
  let results = (outs Graph_Tensor:$result);
  let assemblyFormat = "$elements attr-dict `:` type($result)";
  let hasVerifier = 1;
}

def Graph_BindOp : Graph_Op<"bind"> {
  let summary = "Gives a symbol a value that was computed, for the ops after it";
  let description = [{
    The run fails if the value is outside the symbol's bounds.

    ```mlir
    graph.bind <"found" from 0 to 8> to %count : tensor<i64>
    ```
  }];
  let arguments = (ins Graph_ExtentsAttr:$symbols, Graph_Tensor:$value);
  let assemblyFormat = "$symbols `to` $value attr-dict `:` type($value)";
  let extraClassDeclaration = [{
    Extent getSymbol() { return getSymbols().getValues().front(); }
  }];
  let hasVerifier = 1;
}

def Graph_RequireOp : Graph_Op<"require"> {
  let summary = "Fails the run with a message unless the extents are all equal";
  let description = [{
    The ops after it may rely on that, as a reshape does.

    ```mlir
    graph.require <"n" from 1 to 8, "m" from 1 to 8>, "n must be m"
    ```
  }];
  let arguments = (ins Graph_ExtentsAttr:$extents, StrAttr:$message);
  let assemblyFormat = "$extents `,` $message attr-dict";
}

#endif // PRECAST_DIALECTS_GRAPH_EXTENTOPS_TD
