#ifndef PRECAST_DIALECTS_QNN_QNNBASE_TD
#define PRECAST_DIALECTS_QNN_QNNBASE_TD

include "mlir/IR/OpBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Qnn_Dialect : Dialect {
  let name = "qnn";
  let cppNamespace = "::mlir::precast::qnn";
  let summary = "Graphs for Qualcomm's NPU, the HTP, in the terms of QNN";
  let description = [{
    An op's mnemonic is QNN's name for it and its attributes are QNN's
    parameters, so a graph serializes with no code for any one op. Encodings are
    `!quant.uniform` types. The verifiers hold the rules that the HTP has for
    them on every SoC, so that a graph which breaks one fails here and not when
    a device finalizes it.

    A tensor's role follows from where it is defined and used, and it gets its
    id and a name when the graph is serialized. `qnn.name`, on an argument or an
    op, gives the name instead.

    Left out on purpose:

    - Limits that change with the SoC or the SDK, such as ranks and precisions.
      They are tables in the backend, and decide what is converted at all.
    - Fused activations, which the device finds for itself.
  }];
  let dependentDialects = ["::mlir::quant::QuantDialect"];
  let discardableAttrs = (ins
    "::mlir::StringAttr":$name,
    // On a `graph.partition`: what will be the `contexts` of its graph.
    "::mlir::TypedAttr":$contexts
  );
  let extraClassDeclaration = [{
    /// On a graph's arguments and results; see `qnn.graph`.
    static constexpr ::llvm::StringLiteral kDynamicAttrName = "qnn.dynamic";
    static constexpr ::llvm::StringLiteral kUpdatesAttrName = "qnn.updates";
  }];
  let hasOperationAttrVerify = 1;
  let hasRegionArgAttrVerify = 1;
  let hasRegionResultAttrVerify = 1;
  let useDefaultAttributePrinterParser = 1;
}

def Qnn_Tensor : Type<CPred<"::mlir::precast::qnn::isValidTensor($_self)">,
    "tensor of a QNN data type with extents from 1 to 2^31 - 1",
    "::mlir::RankedTensorType">;

class Qnn_TensorOf<string test, string summary> : ConfinedType<Qnn_Tensor,
    [CPred<test # "(::mlir::getElementTypeOrSelf($_self))">], summary>;

def Qnn_Float : Qnn_TensorOf<"::llvm::isa<::mlir::Float32Type>",
    "QNN tensor of f32">;
def Qnn_FixedPoint : Qnn_TensorOf<"::mlir::precast::qnn::isNarrowFixedPoint",
    "QNN tensor of 8 or 16 bits with one encoding">;
def Qnn_Activation : Qnn_TensorOf<"::mlir::precast::qnn::isActivationElement",
    "QNN tensor of f32, or of 8 or 16 bits with one encoding">;
def Qnn_Number : Qnn_TensorOf<"::mlir::precast::qnn::isNumberElement",
    "QNN tensor of f32, of i32, or of 8 or 16 bits with one encoding">;
def Qnn_Plain : Qnn_TensorOf<"!::llvm::isa<::mlir::quant::QuantizedType>",
    "QNN tensor with no encoding">;
def Qnn_Movable : Qnn_TensorOf<"::mlir::precast::qnn::isMovableElement",
    "QNN tensor that is plain, or of 8 or 16 bits with one encoding">;

class Qnn_Integers<int width> : ConfinedType<Qnn_Tensor,
    [CPred<"::mlir::getElementTypeOrSelf($_self).isSignlessInteger(" # width #
           ")">], "QNN tensor of i" # width>;
def Qnn_Bool : Qnn_Integers<1>;
def Qnn_Int32 : Qnn_Integers<32>;

class Qnn_OfRank<int rank, Type type> : ConfinedType<type,
    [HasAnyRankOfPred<[rank]>], "rank " # rank # " " # type.summary>;

// Parameters of the spatial ops: [height, width], and
// [[top, bottom], [left, right]].
defvar Qnn_SpatialAttr = DenseI64ArrayAttr;
defvar Qnn_SpatialPadsAttr = RankedI64ElementsAttr<[2, 2]>;

class Qnn_Trait<string name> : NativeOpTrait<name> {
  let cppNamespace = Qnn_Dialect.cppNamespace;
}

// The tensors are all fixed-point, or all of one plain type. Conditions and
// indices are apart.
def Qnn_OnePrecision : Qnn_Trait<"OnePrecision">;
// The op moves stored values, so they keep their encoding.
def Qnn_SharedEncoding : Qnn_Trait<"SharedEncoding">;
// The HTP computes the op into an encoding of its own choice.
def Qnn_FixedEncoding : Qnn_Trait<"FixedEncoding">;

class Qnn_Op<string mnemonic, list<Trait> traits = []>
    : Op<Qnn_Dialect, mnemonic, traits>;

// An op of the package `qti.aisw`, which becomes a node.
class Qnn_NodeOp<string mnemonic, string what, list<Trait> traits = []>
    : Qnn_Op<mnemonic, !listconcat(traits, [Pure])> {
  let summary = what;
  let results = (outs Qnn_Activation:$result);
  let assemblyFormat =
      "operands attr-dict `:` functional-type(operands, results)";
}

#endif // PRECAST_DIALECTS_QNN_QNNBASE_TD
