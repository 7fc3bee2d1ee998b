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

def Graph_SoftmaxOp : Graph_InferredOp<"softmax"> {
  let summary = "exp(x), divided by its sum along `axis`";
  let arguments = (ins Graph_Tensor:$input, I64Attr:$axis);
}

#endif // PRECAST_DIALECTS_GRAPH_REDUCTIONOPS_TD
