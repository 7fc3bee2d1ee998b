#ifndef PRECAST_COMPILER_QUANTIZE_NUMERICS_HISTOGRAM_H
#define PRECAST_COMPILER_QUANTIZE_NUMERICS_HISTOGRAM_H

#include "compiler/quantize/numerics/Interval.h"

namespace mlir::precast {

/// How the values of a tensor are spread over its range, for choosing a
/// narrower one.
class Histogram {
public:
  /// `range` is finite, and not empty.
  explicit Histogram(Interval range);

  /// Whole rows, each channel divided by its factor if there are any. Zeros are
  /// left out, since any encoding holds them exactly.
  void add(llvm::ArrayRef<float> values, llvm::ArrayRef<float> factors = {});

  /// The range that leaves out the last `100 - percent` of each sign's values.
  Interval getPercentile(double percent) const;

  /// The range whose `steps` give the least squared error, from rounding and
  /// from clipping together.
  Interval getLeastError(int64_t steps) const;

private:
  static constexpr int kBins = 2048;

  float getEdge(double bin) const {
    return range.min + range.getWidth() * (bin / kBins);
  }
  Interval getInterval(int firstBin, int endBin) const;

  Interval range;
  /// One more than the bins: the zeros go to the last.
  std::vector<int64_t> counts;
};

} // namespace mlir::precast

#endif // PRECAST_COMPILER_QUANTIZE_NUMERICS_HISTOGRAM_H
