#ifndef PRECAST_COMPILER_IMPORT_TORCH_CONVERTER_H
#define PRECAST_COMPILER_IMPORT_TORCH_CONVERTER_H

#include "compiler/import/torch/Node.h"

namespace mlir::precast::torch {

/// Whether a result may share memory with the op's first argument.
enum class Aliasing : uint8_t { None, View };

/// How to import all the overloads of some ATen ops, in place or not.
struct Converter {
  /// Separated by spaces, as are the arguments.
  StringRef ops;
  /// A node with any other is refused, but for those that only say where a
  /// tensor is kept, or give the type that the graph records anyway.
  StringRef arguments;
  /// Gives the first result.
  Value (*convert)(Node &node);
  Aliasing aliasing = Aliasing::None;
};

// The rows of each family in ops/.
ArrayRef<Converter> getElementwiseConverters();
ArrayRef<Converter> getLayerConverters();
ArrayRef<Converter> getMovementConverters();
ArrayRef<Converter> getReductionConverters();

} // namespace mlir::precast::torch

#endif // PRECAST_COMPILER_IMPORT_TORCH_CONVERTER_H
