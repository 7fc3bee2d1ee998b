#ifndef PRECAST_COMPILER_QUANTIZE_NUMERICS_INTERVAL_H
#define PRECAST_COMPILER_QUANTIZE_NUMERICS_INTERVAL_H

#include "llvm/ADT/ArrayRef.h"

#include <vector>

namespace mlir::precast {

/// The least and greatest of some values. It always includes zero, which every
/// encoding must hold exactly for the sake of padding.
struct Interval {
  /// NaN is ignored.
  void include(llvm::ArrayRef<float> values);
  void include(Interval other);

  float getWidth() const { return max - min; }
  float getMagnitude() const { return std::max(-min, max); }

  float min = 0;
  float max = 0;
};

/// An interval for each position on a tensor's last axis.
class ChannelIntervals {
public:
  explicit ChannelIntervals(size_t channels)
      : lows(channels), highs(channels) {}

  /// Whole rows. NaN is ignored.
  void include(llvm::ArrayRef<float> values);

  size_t size() const { return lows.size(); }
  Interval operator[](size_t channel) const {
    return {lows[channel], highs[channel]};
  }
  /// Of all the channels, each divided by its factor if there are any.
  Interval merge(llvm::ArrayRef<float> factors = {}) const;

private:
  std::vector<float> lows, highs;
};

} // namespace mlir::precast

#endif // PRECAST_COMPILER_QUANTIZE_NUMERICS_INTERVAL_H
