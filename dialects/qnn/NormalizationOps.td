#ifndef PRECAST_DIALECTS_QNN_NORMALIZATIONOPS_TD
#define PRECAST_DIALECTS_QNN_NORMALIZATIONOPS_TD

include "dialects/qnn/QnnAttrs.td"

class Qnn_NormalizationOp<string mnemonic, string what, list<Trait> traits = []>
    : Qnn_NodeOp<mnemonic, what, !listconcat(traits, [
        Qnn_OnePrecision, AllShapesMatch<["input", "result"]>])> {
  let hasVerifier = 1;
}

class Qnn_SoftmaxLikeOp<string mnemonic, string what, list<Trait> traits = []>
    : Qnn_NormalizationOp<mnemonic, what, traits> {
  let arguments = (ins Qnn_Activation:$input, I64Attr:$axis, F32Attr:$beta);
}

def Qnn_SoftmaxOp : Qnn_SoftmaxLikeOp<"Softmax",
    "exp(beta * x), divided by its sum along the last axis",
    [Qnn_FixedEncoding]>;
def Qnn_LogSoftmaxOp
    : Qnn_SoftmaxLikeOp<"LogSoftmax", "The logarithm of a softmax">;

// The scale and the bias have an element for each position on the last axis.
class Qnn_NormOp<string mnemonic, string what, dag parameters = (ins)>
    : Qnn_NormalizationOp<mnemonic, what # ", times a scale, plus a bias"> {
  let arguments = !con((ins Qnn_Activation:$input, Qnn_Activation:$scale,
                            Optional<Qnn_Tensor>:$bias), parameters);
}

def Qnn_LayerNormOp : Qnn_NormOp<"LayerNorm",
    "(x - mean) / sqrt(variance + epsilon) along the last axis",
    (ins F32Attr:$epsilon, DenseI64ArrayAttr:$axes)>;
def Qnn_RmsNormOp : Qnn_NormOp<"RmsNorm",
    "x / sqrt(mean(x * x) + epsilon) along the last axis",
    (ins F32Attr:$epsilon, DenseI64ArrayAttr:$axes)>;
def Qnn_GroupNormOp : Qnn_NormOp<"GroupNorm",
    "Normalizes each of `group` sets of channels in each image",
    (ins F32Attr:$epsilon, I64Attr:$group)>;
def Qnn_InstanceNormOp : Qnn_NormOp<"InstanceNorm",
    "Normalizes each channel of each image", (ins F32Attr:$epsilon)>;
def Qnn_BatchnormOp : Qnn_NormOp<"Batchnorm", "x">;

#endif // PRECAST_DIALECTS_QNN_NORMALIZATIONOPS_TD
