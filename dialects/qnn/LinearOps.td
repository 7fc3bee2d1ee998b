#ifndef PRECAST_DIALECTS_QNN_LINEAROPS_TD
#define PRECAST_DIALECTS_QNN_LINEAROPS_TD

include "dialects/qnn/QnnBase.td"

// Fixed-point weights have one encoding, or one for each output channel. Their
// bias is i32 with offset 0, and its scale is the input's times the weights'.
class Qnn_LinearOp<string mnemonic, string what>
    : Qnn_NodeOp<mnemonic, what, [Qnn_OnePrecision]> {
  let hasVerifier = 1;
}

defvar Qnn_ConvArguments = (ins
    Qnn_OfRank<4, Qnn_Activation>:$input, Qnn_OfRank<4, Qnn_Tensor>:$weights,
    Optional<Qnn_Tensor>:$bias, Qnn_SpatialAttr:$stride,
    Qnn_SpatialPadsAttr:$pad_amount, Qnn_SpatialAttr:$dilation);

def Qnn_Conv2dOp : Qnn_LinearOp<"Conv2d", "Convolution, in groups"> {
  let description = [{
    The input is [batch, height, width, channels] and the weights are
    [height, width, channels / group, outputs].

    ```mlir
    %y = qnn.Conv2d %x, %w, %b {stride = array<i64: 2, 2>, group = 1,
        pad_amount = dense<1> : tensor<2x2xi64>, dilation = array<i64: 1, 1>}
        : (tensor<1x8x8x3xf32>, tensor<3x3x3x16xf32>, tensor<16xf32>)
        -> tensor<1x4x4x16xf32>
    ```
  }];
  let arguments = !con(Qnn_ConvArguments, (ins I64Attr:$group));
}

def Qnn_DepthWiseConv2dOp : Qnn_LinearOp<"DepthWiseConv2d",
    "Convolution with a group for each input channel"> {
  let arguments = Qnn_ConvArguments;
}

def Qnn_TransposeConv2dOp : Qnn_LinearOp<"TransposeConv2d",
    "Spreads each input pixel over a window of the result"> {
  let arguments = (ins
      Qnn_OfRank<4, Qnn_Activation>:$input, Qnn_OfRank<4, Qnn_Tensor>:$weights,
      Optional<Qnn_Tensor>:$bias, Qnn_SpatialAttr:$stride,
      Qnn_SpatialPadsAttr:$pad_amount, I64Attr:$group,
      Qnn_SpatialAttr:$output_padding);
}

def Qnn_FullyConnectedOp : Qnn_LinearOp<"FullyConnected",
    "[rows..., in] times the transpose of [out, in], plus a bias"> {
  let description = [{
    Without `keep_dims`, the result has all its rows along one axis.
  }];
  let arguments = (ins Qnn_Activation:$input,
                       Qnn_OfRank<2, Qnn_Tensor>:$weights,
                       Optional<Qnn_Tensor>:$bias, BoolAttr:$keep_dims);
}

def Qnn_MatMulOp : Qnn_LinearOp<"MatMul",
    "[batch..., M, K] times [batch..., K, N], after any transposes"> {
  let arguments = (ins Qnn_Activation:$lhs, Qnn_Tensor:$rhs,
                       BoolAttr:$transpose_in0, BoolAttr:$transpose_in1);
}

#endif // PRECAST_DIALECTS_QNN_LINEAROPS_TD
