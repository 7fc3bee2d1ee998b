#ifndef PRECAST_DIALECTS_GRAPH_STRUCTUREOPS_TD
#define PRECAST_DIALECTS_GRAPH_STRUCTUREOPS_TD

include "dialects/graph/GraphAttrs.td"
include "mlir/IR/BuiltinAttributeInterfaces.td"
include "mlir/IR/SymbolInterfaces.td"

def Graph_ConstantOp : Graph_Op<"constant", [ConstantLike, Pure]> {
  let summary = "Dense elements, a mapped resource, or a deferred computation";
  let description = [{
    The attribute holds stored values, and the result's type adds any encoding.

    ```mlir
    %0 = graph.constant dense<[1.0, 2.0]> : tensor<2xf32>
    %1 = graph.constant dense<[2, 4]> : tensor<2xi8>
        as tensor<2x!quant.uniform<i8:f32, 0.5>>
    ```
  }];
  let arguments = (ins TypedAttrInterface:$value);
  let results = (outs Graph_Tensor:$result);
  let assemblyFormat =
      "attr-dict $value `` custom<EncodedType>(ref($value), type($result))";
  let hasFolder = 1;
  let hasVerifier = 1;
}

// Ops set apart in a region, which uses values from above freely.
class Graph_GroupOp<string mnemonic>
    : Graph_Op<mnemonic, [NoRegionArguments, RecursiveMemoryEffects,
                          SingleBlockImplicitTerminator<"YieldOp">]> {
  let results = (outs Variadic<Graph_Tensor>:$results);
  let regions = (region SizedRegion<1>:$region);
}

def Graph_PartitionOp : Graph_GroupOp<"partition"> {
  let summary = "Ops that one backend runs with nothing else in between";
  let description = [{
    ```mlir
    %y = graph.partition "cpu" -> tensor<4xf32> {
      %0 = graph.tanh %x : (tensor<4xf32>) -> tensor<4xf32>
      graph.yield %0 : tensor<4xf32>
    }
    ```
  }];
  let arguments = (ins StrAttr:$backend);
  let assemblyFormat = "$backend (`->` type($results)^)? $region attr-dict";
}

def Graph_FusionOp : Graph_GroupOp<"fusion"> {
  let summary = "Ops of a partition that become one kernel";
  let assemblyFormat = "(`->` type($results)^)? $region attr-dict";
}

def Graph_YieldOp : Graph_Op<"yield",
    [ParentOneOf<["AlternativesOp", "FusionOp", "IfOp", "PartitionOp",
                  "RepeatOp", "WhileOp"]>,
     Pure, Terminator]> {
  let summary = "Gives the results of a region";
  let arguments = (ins Variadic<Graph_Tensor>:$values);
  let builders = [OpBuilder<(ins), [{ /* No values. */ }]>];
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
  let hasVerifier = 1;
}

def Graph_DispatchOp : Graph_Op<"dispatch",
    [DeclareOpInterfaceMethods<SymbolUserOpInterface>, Pure]> {
  let summary = "Calls an entry point of a delegate";
  let description = [{
    This is what a backend leaves in place of its ops. A `workspace`, in bytes,
    is planned for the duration of the call and passed as one more output. The
    first result may be computed over any of the `reusable` inputs. The call
    gets the values of any `scalars`.

    ```mlir
    %y = graph.dispatch @cpu[3](%x, %w)
        : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    ```
  }];
  let arguments = (ins FlatSymbolRefAttr:$delegate, I32Attr:$entry,
                       Variadic<Graph_Tensor>:$inputs,
                       OptionalAttr<I64Attr>:$workspace,
                       OptionalAttr<DenseI32ArrayAttr>:$reusable,
                       OptionalAttr<Graph_ExtentsAttr>:$scalars);
  let results = (outs Variadic<Graph_Tensor>:$results);
  let builders = [OpBuilder<(ins "TypeRange":$results, "StringRef":$delegate,
      "uint32_t":$entry, "ValueRange":$inputs, "IntegerAttr":$workspace,
      "DenseI32ArrayAttr":$reusable), [{
    build($_builder, $_state, results, delegate, entry, inputs, workspace,
          reusable, /*scalars=*/nullptr);
  }]>];
  let assemblyFormat = [{
    $delegate `[` $entry `]` `` `(` $inputs `)` (`workspace` $workspace^)?
    attr-dict `:` functional-type($inputs, $results)
  }];
}

#endif // PRECAST_DIALECTS_GRAPH_STRUCTUREOPS_TD
