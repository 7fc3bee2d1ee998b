#ifndef PRECAST_DIALECTS_QNN_ELEMENTWISEOPS_TD
#define PRECAST_DIALECTS_QNN_ELEMENTWISEOPS_TD

include "dialects/qnn/QnnAttrs.td"

class Qnn_UnaryOp<string mnemonic, string what, list<Trait> traits = []>
    : Qnn_NodeOp<mnemonic, what, !listconcat(traits, [
        Qnn_OnePrecision, SameOperandsAndResultShape])> {
  let arguments = (ins Qnn_Activation:$input);
}

class Qnn_BinaryOp<string name, string what>
    : Qnn_NodeOp<"ElementWise" # name, what, [
        Qnn_OnePrecision, AllRanksMatch<["lhs", "rhs", "result"]>,
        ResultsBroadcastableShape]> {
  let arguments = (ins Qnn_Activation:$lhs, Qnn_Activation:$rhs);
}

class Qnn_ConversionOp<string mnemonic, string what, Type from, Type to>
    : Qnn_NodeOp<mnemonic, what, [SameOperandsAndResultShape]> {
  let arguments = (ins from:$input);
  let results = (outs to:$result);
}

def Qnn_AddOp : Qnn_BinaryOp<"Add", "Sum">;
def Qnn_SubtractOp : Qnn_BinaryOp<"Subtract", "Difference">;
def Qnn_MultiplyOp : Qnn_BinaryOp<"Multiply", "Product">;
def Qnn_DivideOp : Qnn_BinaryOp<"Divide", "Quotient">;
def Qnn_MaximumOp : Qnn_BinaryOp<"Maximum", "Greater value">;
def Qnn_MinimumOp : Qnn_BinaryOp<"Minimum", "Lesser value">;

def Qnn_SquareRootOp : Qnn_UnaryOp<"ElementWiseSquareRoot", "Square root">;
def Qnn_ReluOp : Qnn_UnaryOp<"Relu", "max(x, 0)">;
def Qnn_HardSwishOp
    : Qnn_UnaryOp<"HardSwish", "x * clamp(x / 6 + 1 / 2, 0, 1)">;
def Qnn_SigmoidOp : Qnn_UnaryOp<"Sigmoid", "Logistic", [Qnn_FixedEncoding]>;
def Qnn_TanhOp : Qnn_UnaryOp<"Tanh", "Hyperbolic tangent", [Qnn_FixedEncoding]>;

def Qnn_ReluMinMaxOp : Qnn_UnaryOp<"ReluMinMax", "Clamps between real bounds"> {
  let arguments = (ins Qnn_Activation:$input, F32Attr:$min_value,
                       F32Attr:$max_value);
  let hasCanonicalizeMethod = 1;
  let hasVerifier = 1;
}

def Qnn_NeuronOp : Qnn_UnaryOp<"ElementWiseNeuron",
    "HARD_SIGMOID is clamp(x * alpha + beta, 0, 1)", [Qnn_FixedEncoding]> {
  // QNN's `operation`, whose getter would hide the one that every op has.
  let arguments = (ins Qnn_Activation:$input, Qnn_NeuronAttr:$operation_,
                       F32Attr:$alpha, F32Attr:$beta);
}

let hasFolder = 1 in {
  def Qnn_QuantizeOp : Qnn_ConversionOp<"Quantize",
      "Rounds real values to an encoding", Qnn_Float, Qnn_FixedPoint>;
  def Qnn_ConvertOp : Qnn_ConversionOp<"Convert",
      "Rounds from one encoding to another", Qnn_FixedPoint, Qnn_FixedPoint>;
}
def Qnn_DequantizeOp : Qnn_ConversionOp<"Dequantize",
    "The real values of an encoded tensor", Qnn_FixedPoint, Qnn_Float>;

#endif // PRECAST_DIALECTS_QNN_ELEMENTWISEOPS_TD
