#ifndef PRECAST_COMPILER_IMPORT_ONNX_CONVERTER_H
#define PRECAST_COMPILER_IMPORT_ONNX_CONVERTER_H

#include "compiler/import/onnx/Node.h"

namespace mlir::precast::onnx {

/// The opsets of the default domain whose meaning the converters follow.
constexpr int64_t kOldestOpset = 1;
constexpr int64_t kNewestOpset = 29;
/// Before this one, only the ops that already had its meaning are supported.
constexpr int64_t kOldestWholeOpset = 7;

struct AttributeSpec {
  StringRef name;
  AttributeKind kind;
  bool isRequired = false;
};
constexpr bool kRequired = true;

/// Inputs after the first `least` are optional, unless the op is variadic.
struct InputCount {
  size_t least;
  size_t most;
};
constexpr size_t kVariadic = SIZE_MAX;
/// Variadic, but the converter decides which inputs may be left out.
constexpr size_t kAnyOptional = kVariadic - 1;

/// What a converter is given for f16 and bf16, on which no kernel computes.
enum class ShortFloats : uint8_t {
  /// f32. See Node::widenShortFloats.
  Widen,
  /// The values as they are: it only moves them, or picks its results' types.
  Keep,
};

/// How to import an op, from one opset until that of the op's next row.
struct Converter {
  /// Checks the node's inputs and attributes against this row.
  LogicalResult verify(const NodeProto &node, int64_t opset,
                       Location loc) const;
  /// Converts a node that has been verified.
  LogicalResult apply(Node &node) const;

  /// Outside the default domain, "DOMAIN:OP".
  StringRef opType;
  int64_t sinceOpset;
  InputCount inputs;
  /// Adds a result for each leading output that it supports.
  LogicalResult (*convert)(Node &node);
  /// A node that has any other attribute is refused.
  std::vector<AttributeSpec> attributes = {};
  /// By default its family's, which is to widen unless it only moves data.
  std::optional<ShortFloats> shortFloats = std::nullopt;
  /// Whether its inputs and its subgraphs' outputs may be sequences and empty
  /// optionals, which it must then tell from tensors. See Containers.h.
  bool takesContainers = false;
  /// Whether it reads extents, where others would take bounds for them. It is
  /// its family's.
  bool takesVarying = false;
};

/// For an exception within such a family.
template <LogicalResult (*Convert)(Node &)>
LogicalResult onStatic(Node &node) {
  return failed(node.expectStaticInputs()) ? failure() : Convert(node);
}

/// Null if the op is not supported in that opset.
const Converter *findConverter(const NodeProto &node, int64_t opset);

/// Prints a line for each op, with the opsets in which it is supported.
void printConverters(raw_ostream &stream);

// The rows of each family in ops/.
ArrayRef<Converter> getActivationConverters();
ArrayRef<Converter> getAttentionConverters();
ArrayRef<Converter> getBatchedScanConverters();
ArrayRef<Converter> getConstantConverters();
ArrayRef<Converter> getContainerConverters();
ArrayRef<Converter> getControlFlowConverters();
ArrayRef<Converter> getConversionConverters();
ArrayRef<Converter> getElementwiseConverters();
ArrayRef<Converter> getFourierConverters();
ArrayRef<Converter> getGridConverters();
ArrayRef<Converter> getIndexingConverters();
ArrayRef<Converter> getIntegerLayerConverters();
ArrayRef<Converter> getLinearConverters();
ArrayRef<Converter> getLogicConverters();
ArrayRef<Converter> getLossConverters();
ArrayRef<Converter> getMatMulNBitsConverters();
ArrayRef<Converter> getMicrosoftAttentionConverters();
ArrayRef<Converter> getMicrosoftConverters();
ArrayRef<Converter> getMovementConverters();
ArrayRef<Converter> getNormalizationConverters();
ArrayRef<Converter> getQLinearConverters();
ArrayRef<Converter> getQuantizedConverters();
ArrayRef<Converter> getRecurrentConverters();
ArrayRef<Converter> getReductionConverters();
ArrayRef<Converter> getResamplingConverters();
ArrayRef<Converter> getReshapeConverters();
ArrayRef<Converter> getScanConverters();
ArrayRef<Converter> getSelectionConverters();
ArrayRef<Converter> getSpatialConverters();
ArrayRef<Converter> getWindowConverters();

} // namespace mlir::precast::onnx

#endif // PRECAST_COMPILER_IMPORT_ONNX_CONVERTER_H
