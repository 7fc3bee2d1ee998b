#include "compiler/quantize/numerics/Interval.h"

namespace mlir::precast {

void Interval::include(llvm::ArrayRef<float> values) {
  // Independent lanes, which compilers vectorize without reassociating.
  ChannelIntervals lanes(16);
  size_t rest = values.size() % lanes.size();
  lanes.include(values.drop_back(rest));
  include(lanes.merge());
  for (float value : values.take_back(rest))
    include(Interval{value, value});
}

void Interval::include(Interval other) {
  min = std::min(min, other.min);
  max = std::max(max, other.max);
}

void ChannelIntervals::include(llvm::ArrayRef<float> values) {
  float *__restrict low = lows.data(), *__restrict high = highs.data();
  for (size_t count = size(); !values.empty();
       values = values.drop_front(count)) {
    const float *row = values.data();
    for (size_t channel = 0; channel < count; ++channel) {
      low[channel] = row[channel] < low[channel] ? row[channel] : low[channel];
      high[channel] =
          row[channel] > high[channel] ? row[channel] : high[channel];
    }
  }
}

Interval ChannelIntervals::merge(llvm::ArrayRef<float> factors) const {
  Interval all;
  for (size_t channel = 0; channel < size(); ++channel) {
    float factor = factors.empty() ? 1 : factors[channel];
    all.include(Interval{lows[channel] / factor, highs[channel] / factor});
  }
  return all;
}

} // namespace mlir::precast
