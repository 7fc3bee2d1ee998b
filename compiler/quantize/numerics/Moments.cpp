#include "compiler/quantize/numerics/Moments.h"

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
  std::vector<int64_t> finite;
  for (int64_t patch = 0; patch < all.cols(); ++patch)
    if (std::isfinite(all.col(patch).squaredNorm()))
      finite.push_back(patch);
  if (finite.empty())
    return;
  patchCount += finite.size();

  Eigen::MatrixXf inputs;
  for (Block &block : blocks) {
    inputs = all(block.places, finite);
    Eigen::Map<Eigen::VectorXf>(block.sums.data(), inputs.rows()) +=
        inputs.rowwise().sum();
    if (!block.products.empty())
      Eigen::Map<Eigen::MatrixXf>(block.products.data(), inputs.rows(),
                                  inputs.rows())
          .selfadjointView<Eigen::Lower>()
          .rankUpdate(inputs);
  }
}

} // namespace mlir::precast
