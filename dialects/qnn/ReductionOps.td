#ifndef PRECAST_DIALECTS_QNN_REDUCTIONOPS_TD
#define PRECAST_DIALECTS_QNN_REDUCTIONOPS_TD

include "dialects/qnn/QnnAttrs.td"

defvar Qnn_PoolArguments = (ins
    Qnn_OfRank<4, Qnn_Activation>:$input, Qnn_SpatialAttr:$filter_size,
    Qnn_SpatialAttr:$stride, Qnn_SpatialPadsAttr:$pad_amount,
    Qnn_RoundingModeAttr:$rounding_mode);

class Qnn_ReduceOp<string name, string what, Trait encodings>
    : Qnn_NodeOp<"Reduce" # name, "The " # what # " over ascending `axes`",
                 [encodings]> {
  let arguments = (ins Qnn_Number:$input, DenseI64ArrayAttr:$axes,
                       BoolAttr:$keep_dims);
  let results = (outs Qnn_Number:$result);
}

class Qnn_PositionOp<string mnemonic, string what> : Qnn_NodeOp<mnemonic,
    "Where the first of the " # what # " values is along `axis`"> {
  let arguments = (ins Qnn_Number:$input, I64Attr:$axis, BoolAttr:$keep_dims);
  let results = (outs Qnn_Int32:$result);
}

let hasVerifier = 1 in {
  def Qnn_PoolMax2dOp : Qnn_NodeOp<"PoolMax2d",
      "The greatest value in each window", [Qnn_SharedEncoding]> {
    let arguments = Qnn_PoolArguments;
  }

  def Qnn_PoolAvg2dOp : Qnn_NodeOp<"PoolAvg2d",
      "The mean of each window", [Qnn_OnePrecision]> {
    let arguments = !con(Qnn_PoolArguments,
                         (ins BoolAttr:$count_pad_for_edges));
  }

  def Qnn_ReduceMeanOp : Qnn_ReduceOp<"Mean", "mean", Qnn_OnePrecision>;
  def Qnn_ReduceSumOp : Qnn_ReduceOp<"Sum", "sum", Qnn_OnePrecision>;
  def Qnn_ReduceMaxOp : Qnn_ReduceOp<"Max", "greatest", Qnn_SharedEncoding>;
  def Qnn_ReduceMinOp : Qnn_ReduceOp<"Min", "least", Qnn_SharedEncoding>;

  def Qnn_ArgmaxOp : Qnn_PositionOp<"Argmax", "greatest">;
  def Qnn_ArgminOp : Qnn_PositionOp<"Argmin", "least">;

  def Qnn_TopKOp : Qnn_NodeOp<"TopK",
      "The `k` largest or smallest along the last axis, and their positions",
      [Qnn_SharedEncoding]> {
    let arguments = (ins Qnn_Number:$input, I64Attr:$k, BoolAttr:$largest);
    let results = (outs Qnn_Number:$values, Qnn_Int32:$indices);
  }
}

#endif // PRECAST_DIALECTS_QNN_REDUCTIONOPS_TD
