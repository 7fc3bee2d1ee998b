#ifndef PRECAST_COMPILER_IMPORT_TORCH_CONVERTER_H
#define PRECAST_COMPILER_IMPORT_TORCH_CONVERTER_H

#include "compiler/import/torch/Node.h"

namespace mlir::precast::torch {

/// Whether a result may share memory with the op's first argument.
enum class Aliasing : uint8_t { None, View, ViewIfPossible };

/// How to import all the overloads of some ops, in place or not.
struct Converter {
  /// Separated by spaces, as are the arguments.
  StringRef ops;
  /// A node with any other is refused, but for those that only say where a
  /// tensor is kept, or give the type that the graph records anyway.
  StringRef arguments;
  /// Gives the first result, or if there is none any value but null.
  Value (*convert)(Node &node);
  Aliasing aliasing = Aliasing::None;
};

/// For a converter that reads shapes as constants.
template <Value (*Convert)(Node &)>
Value onStatic(Node &node) {
  return node.expectStaticInputs() ? Convert(node) : nullptr;
}

/// "add" for "torch.ops.aten.add.Tensor". Other libraries keep their prefix, as
/// in "torchao.quantize_affine", and Python's functions their whole name.
StringRef getOpName(Json node);
bool isInPlace(StringRef op);

/// Null if the op is not supported.
const Converter *findConverter(StringRef op);

/// Reports, in one message, all the ops of `nodes` and of their subgraphs that
/// have no converter.
LogicalResult checkSupport(ArrayRef<Json> nodes, Location loc);

// The rows of each family in ops/.
ArrayRef<Converter> getActivationConverters();
ArrayRef<Converter> getControlConverters();
ArrayRef<Converter> getCreationConverters();
ArrayRef<Converter> getElementwiseConverters();
ArrayRef<Converter> getIndexingConverters();
ArrayRef<Converter> getViewConverters();
ArrayRef<Converter> getNormalizationConverters();
ArrayRef<Converter> getProductConverters();
ArrayRef<Converter> getQuantizedConverters();
ArrayRef<Converter> getRearrangementConverters();
ArrayRef<Converter> getRecurrentConverters();
ArrayRef<Converter> getReductionConverters();
ArrayRef<Converter> getResamplingConverters();
ArrayRef<Converter> getScalarConverters();
ArrayRef<Converter> getSelectionConverters();
ArrayRef<Converter> getSpatialConverters();

} // namespace mlir::precast::torch

#endif // PRECAST_COMPILER_IMPORT_TORCH_CONVERTER_H
