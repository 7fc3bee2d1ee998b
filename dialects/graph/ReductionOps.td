#ifndef PRECAST_DIALECTS_GRAPH_REDUCTIONOPS_TD
#define PRECAST_DIALECTS_GRAPH_REDUCTIONOPS_TD

include "dialects/graph/GraphBase.td"

class Graph_PoolOp<string mnemonic, list<Trait> traits = []>
    : Graph_InferredOp<mnemonic, traits> {
  let description = [{
    The input is [batch, spatial..., channels]. With `ceil_mode` the last window
    may overhang the padding, but starts before the padding does.
  }];
  dag poolArguments = (ins Graph_Tensor:$input, DenseI64ArrayAttr:$size,
                           DenseI64ArrayAttr:$strides,
                           DenseI64ArrayAttr:$dilations,
                           DenseI64ArrayAttr:$pads_before,
                           DenseI64ArrayAttr:$pads_after, UnitAttr:$ceil_mode);
}

def Graph_MaxPoolOp : Graph_PoolOp<"max_pool", [Graph_KeepsEncoding]> {
  let summary = "The greatest value in each window, ignoring padding";
  let arguments = poolArguments;
}

def Graph_AvgPoolOp : Graph_PoolOp<"avg_pool"> {
  let summary = "The mean of each window; `count_pads` counts padding as zeros";
  let arguments = !con(poolArguments, (ins UnitAttr:$count_pads));
}

def Graph_ReduceMeanOp : Graph_InferredOp<"reduce_mean"> {
  let summary = "The mean over ascending `axes`, which remain with extent 1";
  let arguments = (ins Graph_Tensor:$input, DenseI64ArrayAttr:$axes);
  let hasFolder = 1;
}

def Graph_ReduceOp : Graph_InferredOp<"reduce", Graph_QuantizedByDelegates> {
  let summary = "Combines along ascending `axes`, which remain with extent 1";
  let arguments = (ins Graph_Tensor:$input, Graph_Combiner:$kind,
                       DenseI64ArrayAttr:$axes);
  let assemblyFormat =
      "$kind operands attr-dict `:` functional-type(operands, results)";
  let hasFolder = 1;
}

def Graph_CumSumOp : Graph_InferredOp<"cum_sum", [Graph_PlainOnly]> {
  let summary = "The sum of each element and those before it along `axis`";
  let arguments = (ins Graph_Tensor:$input, I64Attr:$axis);
}

def Graph_TopKOp : Graph_InferredOp<"top_k", Graph_QuantizedByDelegates> {
  let summary = "The i64 indices of the `k` largest or smallest, best first";
  let description = [{
    An axis whose extent varies gives fewer when it has fewer.
  }];
  let arguments = (ins Graph_Tensor:$input, I64Attr:$axis, I64Attr:$k,
                       BoolAttr:$largest);
}

def Graph_OrderRowsOp : Graph_InferredOp<"order_rows", [Graph_PlainOnly]> {
  let summary = "The i64 indices that sort a matrix's rows as words, stably";
  let arguments = (ins Graph_Tensor:$input);
}

def Graph_SuppressBoxesOp
    : Graph_InferredOp<"suppress_boxes", [Graph_PlainOnly]> {
  let summary = "Non-maximum suppression";
  let description = [{
    The boxes are [batch, N, 4], as two opposite corners, and the scores are
    [batch, classes, N]. Each row of the result lists at most `limit` boxes, best
    first, and then holds -1. They score above `min_score`, and no intersection
    of two, over their union, is above `max_overlap`.
  }];
  let arguments = (ins Graph_Tensor:$boxes, Graph_Tensor:$scores,
                       Graph_Tensor:$limit, Graph_Tensor:$max_overlap,
                       Graph_Tensor:$min_score);
}

// The scale and the bias have an element for each position on the last axis.
class Graph_NormOp<string mnemonic, string what>
    : Graph_InferredOp<mnemonic, Graph_QuantizedByDelegates> {
  let summary = what # " along the last axis, times a scale, plus a bias";
  let arguments = (ins Graph_Tensor:$input, Graph_Tensor:$scale,
                       Optional<Graph_Tensor>:$bias, F32Attr:$epsilon);
  let extraClassDefinition = inferenceDefinition # [{
    FailureOr<Extents> $cppClass::inferShape(Adaptor op,
                                             std::optional<Location>) {
      return getExtents(op.getInput());
    }
    KernelSpec $cppClass::getKernel() {
      return {"}] # mnemonic # [{", {}, {getEpsilon().convertToFloat()}};
    }
  }];
}

def Graph_LayerNormOp
    : Graph_NormOp<"layer_norm", "(x - mean) / sqrt(variance + epsilon)">;
def Graph_RmsNormOp
    : Graph_NormOp<"rms_norm", "x / sqrt(mean(x * x) + epsilon)">;

def Graph_SoftmaxOp : Graph_InferredOp<"softmax"> {
  let summary = "exp(x), divided by its sum along `axis`";
  let arguments = (ins Graph_Tensor:$input, I64Attr:$axis);
}

#endif // PRECAST_DIALECTS_GRAPH_REDUCTIONOPS_TD
