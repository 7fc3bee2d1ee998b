#ifndef PRECAST_DIALECTS_GRAPH_GRAPHBASE_TD
#define PRECAST_DIALECTS_GRAPH_GRAPHBASE_TD

include "dialects/graph/GraphEnums.td"
include "dialects/graph/GraphInterfaces.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Graph_Dialect : Dialect {
  let name = "graph";
  let cppNamespace = "::mlir::precast::graph";
  let summary = "A neural network, from import until its ops go to backends";
  let description = [{
    The ops are those that a delegate wants to see whole. Importers decompose
    the rest. A method is a `func.func` whose arguments and results have a
    `graph.name`.

    The meaning of an op is its portable kernel, which also decides what element
    types are valid and folds it. An op is quantized if its types are.

    Left out on purpose:

    - Layouts. Spatial ops are channels-last, as every backend wants them.
      Importers add transposes, which then cancel.
    - Implicit changes of rank. Operands broadcast only from an extent of 1.
    - Fused activations. What is fused is for each backend to say.
    - Batch normalization, which in inference is a `mul` and an `add`.
  }];
  let dependentDialects = ["::mlir::quant::QuantDialect"];
  let discardableAttrs = (ins
    // On a module: the `#graph.backend`s to offer ops to, best first.
    "::mlir::ArrayAttr":$backends,
    // On an op: the backend that will run it. Without it, it stays portable.
    "::mlir::StringAttr":$placement,
    // On an op: the reason of each backend that declined it.
    "::mlir::DictionaryAttr":$declined,
    // On an op: the backend that the user wants it on.
    "::mlir::StringAttr":$pinned,
    // On an op: why the quantizer left it in float.
    "::mlir::StringAttr":$kept_float
  );
  let extraClassDeclaration = [{
    /// On a method's arguments and results: the name in the source model.
    static constexpr ::llvm::StringLiteral kNameAttrName = "graph.name";
    /// On those that the caller sees as an int, a float or a bool, and not as
    /// a tensor of rank 0. On an argument it may hold the only allowed value.
    static constexpr ::llvm::StringLiteral kScalarAttrName = "graph.scalar";
  }];
  let hasConstantMaterializer = 1;
  let hasOperationAttrVerify = 1;
  let useDefaultAttributePrinterParser = 1;
}

def Graph_Tensor : Type<CPred<"::mlir::precast::graph::isValidTensor($_self)">,
    "bounded tensor of a rank, size and element type that the runtime can "
    "hold", "::mlir::RankedTensorType">;

class Graph_Op<string mnemonic, list<Trait> traits = []>
    : Op<Graph_Dialect, mnemonic, traits>;

// An op with a portable kernel.
class Graph_KernelOp<string mnemonic, list<Trait> traits = []>
    : Graph_Op<mnemonic, !listconcat(traits, [
        Pure, DeclareOpInterfaceMethods<Graph_KernelOpInterface>])> {
  let results = (outs Graph_Tensor:$result);
  let assemblyFormat =
      "operands attr-dict `:` functional-type(operands, results)";
}

// A kernel op whose shape follows from its operands and attributes.
class Graph_InferredOp<string mnemonic, list<Trait> traits = []>
    : Graph_KernelOp<mnemonic, !listconcat(traits, [
        DeclareOpInterfaceMethods<InferShapedTypeOpInterface,
                                  ["inferReturnTypeComponents"]>])> {
  let extraClassDeclaration = [{
    static FailureOr<Extents> inferShape(Adaptor op,
                                         std::optional<Location> loc);
  }];
  code inferenceDefinition = [{
    LogicalResult $cppClass::inferReturnTypeComponents(
        MLIRContext *context, std::optional<Location> loc,
        ValueShapeRange operands, DictionaryAttr attributes,
        OpaqueProperties properties, RegionRange regions,
        SmallVectorImpl<ShapedTypeComponents> &results) {
      FailureOr<Extents> shape =
          inferShape(Adaptor(operands, attributes, properties, regions), loc);
      if (succeeded(shape))
        results.emplace_back(getBounds(*shape), /*elementType=*/nullptr,
                             encodeExtents(context, *shape));
      return shape;
    }
  }];
  let extraClassDefinition = inferenceDefinition;
}

// Each element of the result depends only on the same element of each operand.
def Graph_Pointwise : NativeOpTrait<"Pointwise"> {
  let cppNamespace = Graph_Dialect.cppNamespace;
}

// The result's elements are some of the first operand's, so a quantized result
// keeps that operand's encoding.
def Graph_KeepsEncoding : NativeOpTrait<"KeepsEncoding"> {
  let cppNamespace = Graph_Dialect.cppNamespace;
}

// The op's kernel has no quantized form.
def Graph_PlainOnly : NativeOpTrait<"PlainOnly"> {
  let cppNamespace = Graph_Dialect.cppNamespace;
}

// Its types may be quantized all the same, for a delegate that has such an op.
// It then means the float op between `dequantize` and `quantize`, and is
// expanded to those wherever else it runs.
def Graph_Expandable : NativeOpTrait<"Expandable", [Graph_PlainOnly]> {
  let cppNamespace = Graph_Dialect.cppNamespace;
}
defvar Graph_QuantizedByDelegates = [Graph_PlainOnly, Graph_Expandable];

#endif // PRECAST_DIALECTS_GRAPH_GRAPHBASE_TD
