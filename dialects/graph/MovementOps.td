#ifndef PRECAST_DIALECTS_GRAPH_MOVEMENTOPS_TD
#define PRECAST_DIALECTS_GRAPH_MOVEMENTOPS_TD

include "dialects/graph/GraphBase.td"

def Graph_ReshapeOp : Graph_KernelOp<"reshape", [Graph_KeepsEncoding]> {
  let summary = "The same elements in the same order, under another shape";
  let description = [{
    Where extents vary and do not show that the counts are equal, a
    `graph.require` must come first.
  }];
  let arguments = (ins Graph_Tensor:$input);
  let hasFolder = 1;
  let hasVerifier = 1;
}

def Graph_BitcastOp : Graph_KernelOp<"bitcast", [Graph_PlainOnly]> {
  let summary = "The same bytes, as elements of another type of that width";
  let arguments = (ins Graph_Tensor:$input);
  let hasFolder = 1;
}

def Graph_TransposeOp : Graph_InferredOp<"transpose", [Graph_KeepsEncoding]> {
  let summary = "Axis i of the result is axis `permutation[i]` of the input";
  let arguments = (ins Graph_Tensor:$input, DenseI64ArrayAttr:$permutation);
  let hasFolder = 1;
  let hasCanonicalizeMethod = 1;
}

def Graph_ConcatOp : Graph_InferredOp<"concat"> {
  let summary = "Joins tensors of one element type and encoding along `axis`";
  let arguments = (ins Variadic<Graph_Tensor>:$inputs, I64Attr:$axis);
  let hasFolder = 1;
}

def Graph_SliceOp : Graph_KernelOp<"slice", [Graph_KeepsEncoding]> {
  let summary = "Element i along each axis is the input's `starts + i * steps`";
  let arguments = (ins Graph_Tensor:$input, DenseI64ArrayAttr:$starts,
                       DenseI64ArrayAttr:$steps);
  let hasFolder = 1;
}

def Graph_PadOp : Graph_InferredOp<"pad"> {
  let summary = "Surrounds a tensor with the real value `value`";
  let arguments = (ins Graph_Tensor:$input, DenseI64ArrayAttr:$before,
                       DenseI64ArrayAttr:$after, F32Attr:$value);
  let hasFolder = 1;
}

def Graph_GatherOp : Graph_InferredOp<"gather", [Graph_KeepsEncoding]> {
  let summary = "Picks slices along `axis`; negative indices count from its end";
  let arguments = (ins Graph_Tensor:$input, Graph_Tensor:$indices,
                       I64Attr:$axis);
}

def Graph_BroadcastOp : Graph_KernelOp<"broadcast", [Graph_KeepsEncoding]> {
  let summary = "Repeats a tensor along axes where its extent is 1";
  let arguments = (ins Graph_Tensor:$input);
  let hasFolder = 1;
}

def Graph_GatherElementsOp
    : Graph_InferredOp<"gather_elements", Graph_QuantizedByDelegates> {
  let summary = "For each index, the element at that position along `axis`";
  let arguments = (ins Graph_Tensor:$input, Graph_Tensor:$indices,
                       I64Attr:$axis);
}

def Graph_ScatterElementsOp
    : Graph_InferredOp<"scatter_elements", [Graph_PlainOnly]> {
  let summary = "The input, with each update combined in where its index says";
  let arguments = (ins Graph_Tensor:$input, Graph_Tensor:$indices,
                       Graph_Tensor:$updates, I64Attr:$axis,
                       Graph_Combiner:$kind);
  let assemblyFormat =
      "$kind operands attr-dict `:` functional-type(operands, results)";
}

#endif // PRECAST_DIALECTS_GRAPH_MOVEMENTOPS_TD
