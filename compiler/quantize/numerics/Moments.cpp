#include "compiler/quantize/numerics/Moments.h"

#include "compiler/quantize/numerics/OuterProducts.h"
#include "llvm/Support/MathExtras.h"

#include <Eigen/Core>

namespace mlir::precast {

/// All of a 3x3 convolution over 128 channels.
static constexpr int64_t kMaxBlockSize = 1152;

Moments::Moments(int64_t taps, int64_t channels, int64_t groups,
                 bool keepsProducts)
    : patchSize(taps * channels), groups(groups) {
  int64_t perGroup = channels / groups, depth = taps * perGroup;
  int64_t size =
      llvm::divideCeil(depth, llvm::divideCeil(depth, kMaxBlockSize));
  for (int64_t group = 0; group < groups; ++group)
    // The taps of one channel are the most alike, so they come together.
    for (int64_t index = 0; index < depth; ++index) {
      if (index % size == 0)
        blocks.push_back({group, {}, {}, {}, {}});
      int64_t channel = index / taps, tap = index % taps;
      blocks.back().rows.push_back(tap * perGroup + channel);
      blocks.back().places.push_back(tap * channels + group * perGroup +
                                     channel);
    }
  for (Block &block : blocks) {
    block.sums.resize(block.rows.size());
    block.products.resize(keepsProducts ? block.rows.size() * block.rows.size()
                                        : 0);
  }
}

void Moments::add(llvm::ArrayRef<float> patches) {
  Eigen::Map<const Eigen::MatrixXf> all(patches.data(), patchSize,
                                        patches.size() / patchSize);
  std::vector<const float *> finite;
  for (int64_t patch = 0; patch < all.cols(); ++patch)
    if (std::isfinite(all.col(patch).squaredNorm()))
      finite.push_back(all.col(patch).data());
  patchCount += finite.size();

  for (Block &block : blocks) {
    for (auto [sum, place] : llvm::zip(block.sums, block.places)) {
      float own = 0;
      for (const float *patch : finite)
        own += patch[place];
      sum += own;
    }
    if (!block.products.empty())
      addOuterProducts(finite, block.places, block.products);
  }
}

} // namespace mlir::precast
