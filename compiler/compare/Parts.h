#ifndef PRECAST_COMPILER_COMPARE_PARTS_H
#define PRECAST_COMPILER_COMPARE_PARTS_H

#include "mlir/IR/Value.h"

#include <vector>

namespace mlir::precast {

/// The tensors that were concatenated to make another.
struct Parts {
  /// The source node or the input that made each. Empty if there are no parts.
  std::vector<std::string> sources;
  /// For each element, an index into `sources`.
  std::vector<uint8_t> owners;
};

/// Looks back from a `graph` tensor, through ops that move elements or work on
/// each alone. Parts that are concatenations themselves are split again.
Parts findParts(Value tensor);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_COMPARE_PARTS_H
