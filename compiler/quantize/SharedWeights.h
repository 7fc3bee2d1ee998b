#ifndef PRECAST_COMPILER_QUANTIZE_SHAREDWEIGHTS_H
#define PRECAST_COMPILER_QUANTIZE_SHAREDWEIGHTS_H

#include "compiler/quantize/NodeNames.h"
#include "llvm/ADT/StringSet.h"

namespace mlir::precast {

/// Finds the weights that several methods or variants have in common. They are
/// stored once only if each of those changes them in the same way.
class SharedWeights {
public:
  static FailureOr<SharedWeights> find(ModuleOp module, const NodeNames &names);

  /// Whether a recipe for the layer of this name would suit every op that has
  /// that name, and every layer that has its weights.
  bool mayAdjust(StringRef layer) const { return !fixed.contains(layer); }

  /// If several methods have a layer's weights, its name in the first of them,
  /// which rounds them for all. Otherwise empty.
  StringRef getOriginal(StringRef layer) const {
    return originals.lookup(layer);
  }

private:
  llvm::StringSet<> fixed;
  llvm::StringMap<StringRef> originals;
};

} // namespace mlir::precast

#endif // PRECAST_COMPILER_QUANTIZE_SHAREDWEIGHTS_H
