#ifndef PRECAST_DIALECTS_QNN_REDUCTIONOPS_TD
#define PRECAST_DIALECTS_QNN_REDUCTIONOPS_TD

include "dialects/qnn/QnnAttrs.td"

defvar Qnn_PoolArguments = (ins
    Qnn_OfRank<4, Qnn_Activation>:$input, Qnn_SpatialAttr:$filter_size,
    Qnn_SpatialAttr:$stride, Qnn_SpatialPadsAttr:$pad_amount,
    Qnn_RoundingModeAttr:$rounding_mode);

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

  def Qnn_ReduceMeanOp : Qnn_NodeOp<"ReduceMean",
      "The mean over ascending `axes`", [Qnn_OnePrecision]> {
    let arguments = (ins Qnn_Activation:$input, DenseI64ArrayAttr:$axes,
                         BoolAttr:$keep_dims);
  }

  def Qnn_SoftmaxOp : Qnn_NodeOp<"Softmax",
      "exp(beta * x), divided by its sum along the last axis",
      [Qnn_OnePrecision, Qnn_FixedEncoding, SameOperandsAndResultShape]> {
    let arguments = (ins Qnn_Activation:$input, I64Attr:$axis, F32Attr:$beta);
  }
}

#endif // PRECAST_DIALECTS_QNN_REDUCTIONOPS_TD
