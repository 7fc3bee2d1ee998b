#ifndef PRECAST_DIALECTS_QNN_ELEMENTWISEOPS_TD
#define PRECAST_DIALECTS_QNN_ELEMENTWISEOPS_TD

include "dialects/qnn/QnnAttrs.td"

class Qnn_UnaryOp<string mnemonic, string what, list<Trait> traits = []>
    : Qnn_NodeOp<mnemonic, what, !listconcat(traits, [
        Qnn_OnePrecision, SameOperandsAndResultShape])> {
  let arguments = (ins Qnn_Activation:$input);
}

class Qnn_BroadcastingOp<string name, string what, Type operand, Type result>
    : Qnn_NodeOp<"ElementWise" # name, what, [
        Qnn_OnePrecision, AllRanksMatch<["lhs", "rhs", "result"]>,
        ResultsBroadcastableShape]> {
  let arguments = (ins operand:$lhs, operand:$rhs);
  let results = (outs result:$result);
}

class Qnn_BinaryOp<string name, string what>
    : Qnn_BroadcastingOp<name, what, Qnn_Number, Qnn_Number>;
class Qnn_ComparisonOp<string name, string what>
    : Qnn_BroadcastingOp<name, what, Qnn_Number, Qnn_Bool>;
class Qnn_LogicOp<string name, string what>
    : Qnn_BroadcastingOp<name, what, Qnn_Bool, Qnn_Bool>;
class Qnn_FunctionOp<string name, string what>
    : Qnn_UnaryOp<"ElementWise" # name, what>;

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
def Qnn_PowerOp
    : Qnn_BroadcastingOp<"Power", "Power", Qnn_Activation, Qnn_Activation>;

def Qnn_EqualOp : Qnn_ComparisonOp<"Equal", "lhs = rhs">;
def Qnn_GreaterOp : Qnn_ComparisonOp<"Greater", "lhs > rhs">;
def Qnn_LessOp : Qnn_ComparisonOp<"Less", "lhs < rhs">;
def Qnn_LessEqualOp : Qnn_ComparisonOp<"LessEqual", "lhs <= rhs">;

def Qnn_AndOp : Qnn_LogicOp<"And", "Both">;
def Qnn_OrOp : Qnn_LogicOp<"Or", "Either or both">;
def Qnn_XorOp : Qnn_LogicOp<"Xor", "One alone">;

def Qnn_SelectOp : Qnn_NodeOp<"ElementWiseSelect",
    "Takes each element from one of two tensors", [
      Qnn_OnePrecision, ResultsBroadcastableShape,
      AllRanksMatch<["condition", "if_true", "if_false", "result"]>]> {
  let arguments = (ins Qnn_Bool:$condition, Qnn_Number:$if_true,
                       Qnn_Number:$if_false);
  let results = (outs Qnn_Number:$result);
}

def Qnn_AbsOp : Qnn_FunctionOp<"Abs", "Magnitude">;
def Qnn_CeilOp : Qnn_FunctionOp<"Ceil", "Rounds up">;
def Qnn_CosOp : Qnn_FunctionOp<"Cos", "Cosine">;
def Qnn_ExpOp : Qnn_FunctionOp<"Exp", "Exponential">;
def Qnn_FloorOp : Qnn_FunctionOp<"Floor", "Rounds down">;
def Qnn_LogOp : Qnn_FunctionOp<"Log", "Natural logarithm">;
def Qnn_NegOp : Qnn_FunctionOp<"Neg", "-x">;
def Qnn_RoundOp : Qnn_FunctionOp<"Round", "Rounds half to even">;
def Qnn_RsqrtOp : Qnn_FunctionOp<"Rsqrt", "1 / sqrt(x)">;
def Qnn_SinOp : Qnn_FunctionOp<"Sin", "Sine">;
def Qnn_SquareRootOp : Qnn_FunctionOp<"SquareRoot", "Square root">;

def Qnn_GeluOp : Qnn_UnaryOp<"Gelu", "x * (1 + erf(x / sqrt(2))) / 2">;
def Qnn_ReluOp : Qnn_UnaryOp<"Relu", "max(x, 0)">;
def Qnn_HardSwishOp
    : Qnn_UnaryOp<"HardSwish", "x * clamp(x / 6 + 1 / 2, 0, 1)">;
def Qnn_SigmoidOp : Qnn_UnaryOp<"Sigmoid", "Logistic", [Qnn_FixedEncoding]>;
def Qnn_TanhOp : Qnn_UnaryOp<"Tanh", "Hyperbolic tangent", [Qnn_FixedEncoding]>;

def Qnn_PreluOp : Qnn_NodeOp<"Prelu", "x, or x * slope where it is negative", [
    Qnn_OnePrecision, AllShapesMatch<["input", "result"]>,
    ResultsBroadcastableShape]> {
  let arguments = (ins Qnn_Activation:$input, Qnn_Activation:$slope);
}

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
  def Qnn_CastOp : Qnn_ConversionOp<"Cast",
      "Converts between plain types", Qnn_Plain, Qnn_Plain>;
}
def Qnn_DequantizeOp : Qnn_ConversionOp<"Dequantize",
    "The real values of an encoded tensor", Qnn_FixedPoint, Qnn_Float>;

#endif // PRECAST_DIALECTS_QNN_ELEMENTWISEOPS_TD
