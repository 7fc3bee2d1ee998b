#ifndef PRECAST_COMPILER_QUANTIZE_NUMERICS_MOMENTS_H
#define PRECAST_COMPILER_QUANTIZE_NUMERICS_MOMENTS_H

#include "llvm/ADT/ArrayRef.h"

#include <vector>

namespace mlir::precast {

/// The sums and the sums of products of the inputs that a layer multiplies by
/// its weights. They tell how an error in the weights shows in the result.
class Moments {
public:
  /// Inputs that are kept together. Products are summed only within a block,
  /// which bounds the time and the memory of a deep layer.
  struct Block {
    int64_t group;
    /// For each input: its row of the weights, and its place in a patch.
    std::vector<int64_t> rows, places;
    std::vector<float> sums;
    /// A square, column by column, of which only the lower triangle is read.
    std::vector<float> products;
  };

  /// The weights are [taps, channels / groups, outputs]. Without
  /// `keepsProducts` there are only sums.
  Moments(int64_t taps, int64_t channels, int64_t groups, bool keepsProducts);

  /// Takes [count, taps, channels]. Patches that are not finite are left out.
  void add(llvm::ArrayRef<float> patches);

  llvm::ArrayRef<Block> getBlocks() const { return blocks; }
  int64_t getGroupCount() const { return groups; }
  int64_t getPatchCount() const { return patchCount; }

private:
  int64_t patchSize, groups, patchCount = 0;
  std::vector<Block> blocks;
};

} // namespace mlir::precast

#endif // PRECAST_COMPILER_QUANTIZE_NUMERICS_MOMENTS_H
