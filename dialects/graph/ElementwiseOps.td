#ifndef PRECAST_DIALECTS_GRAPH_ELEMENTWISEOPS_TD
#define PRECAST_DIALECTS_GRAPH_ELEMENTWISEOPS_TD

include "dialects/graph/GraphBase.td"

// `ints` and `floats` are the kernel's attributes, as C++ expressions.
class Graph_PointwiseOp<string mnemonic, list<Trait> traits, string ints = "",
                        string floats = "">
    : Graph_InferredOp<mnemonic, !listconcat([Graph_Pointwise], traits)> {
  let extraClassDefinition = inferenceDefinition # [{
    FailureOr<Extents> $cppClass::inferShape(Adaptor op,
                                             std::optional<Location> loc) {
      return detail::inferPointwiseShape(op.getOperands(), loc);
    }
    KernelSpec $cppClass::getKernel() {
      return {"}] # mnemonic # [{", {}] # ints # [{}, {}] # floats # [{}};
    }
  }];
}

class Graph_UnaryOp<string mnemonic, string what, string floats = "",
                    list<Trait> traits = []>
    : Graph_PointwiseOp<mnemonic, traits, "", floats> {
  let summary = what;
  let arguments = (ins Graph_Tensor:$input);
}

class Graph_BinaryOp<string mnemonic, string what, list<Trait> traits = []>
    : Graph_PointwiseOp<mnemonic, traits> {
  let summary = what;
  let arguments = (ins Graph_Tensor:$lhs, Graph_Tensor:$rhs);
}

// One of a family of ops, as in `graph.compare less %a, %b`.
class Graph_VariantOp<string mnemonic, string what, Attr kind, dag tensors,
                      list<Trait> traits = Graph_QuantizedByDelegates>
    : Graph_PointwiseOp<mnemonic, traits, "static_cast<int64_t>(getKind())"> {
  let summary = what;
  let arguments = !con(tensors, (ins kind:$kind));
  let assemblyFormat =
      "$kind operands attr-dict `:` functional-type(operands, results)";
}

def Graph_AddOp : Graph_BinaryOp<"add", "Sum", [Commutative]>;
def Graph_SubOp : Graph_BinaryOp<"sub", "Difference">;
def Graph_MulOp : Graph_BinaryOp<"mul", "Product", [Commutative]>;
def Graph_DivOp : Graph_BinaryOp<"div", "Quotient; integers truncate">;
def Graph_MaxOp : Graph_BinaryOp<"max", "Greater value", [Commutative]>;
def Graph_MinOp : Graph_BinaryOp<"min", "Lesser value", [Commutative]>;
def Graph_PowOp : Graph_BinaryOp<"pow", "Power", Graph_QuantizedByDelegates>;
def Graph_RemOp : Graph_BinaryOp<"rem", "Remainder, with the dividend's sign",
                                 [Graph_PlainOnly]>;

def Graph_MathOp : Graph_VariantOp<"math", "A function of f32 or f64",
    Graph_MathFunction, (ins Graph_Tensor:$input)>;
def Graph_CompareOp : Graph_VariantOp<"compare", "Compares numbers, giving i1",
    Graph_Comparison, (ins Graph_Tensor:$lhs, Graph_Tensor:$rhs)>;
def Graph_BitwiseOp : Graph_VariantOp<"bitwise", "Works on the bits of integers",
    Graph_BitOperation, (ins Graph_Tensor:$lhs, Graph_Tensor:$rhs),
    [Graph_PlainOnly]>;

def Graph_SelectOp : Graph_PointwiseOp<"select", Graph_QuantizedByDelegates> {
  let summary = "Takes each element from one of two tensors";
  let arguments = (ins Graph_Tensor:$condition, Graph_Tensor:$if_true,
                       Graph_Tensor:$if_false);
  let hasFolder = 1;
}

def Graph_SiluOp : Graph_UnaryOp<"silu", "x * sigmoid(x)">;
def Graph_GeluOp : Graph_UnaryOp<"gelu", "x * (1 + erf(x / sqrt(2))) / 2">;
def Graph_GeluTanhOp
    : Graph_UnaryOp<"gelu_tanh", "GELU, as it is approximated with tanh">;
def Graph_SigmoidOp : Graph_UnaryOp<"sigmoid", "1 / (1 + exp(-x))">;
def Graph_TanhOp : Graph_UnaryOp<"tanh", "Hyperbolic tangent">;
def Graph_SqrtOp : Graph_UnaryOp<"sqrt", "Square root">;
def Graph_HardSwishOp
    : Graph_UnaryOp<"hard_swish", "x * clamp(x / 6 + 1 / 2, 0, 1)">;

def Graph_HardSigmoidOp : Graph_UnaryOp<"hard_sigmoid",
    "clamp(x * alpha + beta, 0, 1)",
    "getAlpha().convertToFloat(), getBeta().convertToFloat()"> {
  let arguments = (ins Graph_Tensor:$input, F32Attr:$alpha, F32Attr:$beta);
}

def Graph_ClampOp : Graph_UnaryOp<"clamp", "min(max(x, min), max)",
    "getMin().convertToFloat(), getMax().convertToFloat()"> {
  let description = [{
    ReLU is a clamp to [0, infinity]. The bounds are real values even if the
    tensor is quantized, and the op folds away if one encoding serves both its
    input and its result, and ends within them.
  }];
  let arguments = (ins Graph_Tensor:$input, F32Attr:$min, F32Attr:$max);
  let hasFolder = 1;
  let hasCanonicalizeMethod = 1;
}

let hasFolder = 1 in {
  def Graph_CastOp : Graph_UnaryOp<"cast",
      "Converts stored values, and so also adds or drops an encoding", "",
      [Graph_PlainOnly]> {
    let description = [{
      A cast is `provisional` if it only gives an f32 result the 16-bit type of
      its source node. Then an op that would widen it again may skip both.
    }];
    let arguments = (ins Graph_Tensor:$input, UnitAttr:$provisional);
  }
  def Graph_QuantizeOp : Graph_UnaryOp<"quantize",
      "Rounds real or quantized values to the result's encoding">;
}
def Graph_DequantizeOp : Graph_UnaryOp<"dequantize",
    "The real values of a quantized tensor">;

def Graph_DequantizeBlocksOp
    : Graph_InferredOp<"dequantize_blocks", [Graph_PlainOnly]> {
  let summary = "(input - zero point) * scale, with those two for each block";
  let description = [{
    The input is plain integers, and `block` has the extents of a block of them.
    The last block along an axis may be short.

    ```mlir
    %w = graph.dequantize_blocks %q, %scales {block = array<i64: 32, 1>}
        : (tensor<80x8xi4>, tensor<3x8xf32>) -> tensor<80x8xf32>
    ```
  }];
  let arguments = (ins Graph_Tensor:$input, Graph_Tensor:$scales,
                       Optional<Graph_Tensor>:$zero_points,
                       DenseI64ArrayAttr:$block);
}

#endif // PRECAST_DIALECTS_GRAPH_ELEMENTWISEOPS_TD
