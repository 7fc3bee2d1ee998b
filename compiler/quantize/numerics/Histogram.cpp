#include "compiler/quantize/numerics/Histogram.h"

#include <cmath>
#include <numeric>

namespace mlir::precast {

Histogram::Histogram(Interval range) : range(range), counts(kBins + 1) {}

void Histogram::add(llvm::ArrayRef<float> values,
                    llvm::ArrayRef<float> factors) {
  size_t width = factors.empty() ? 1024 : factors.size();
  float binsPerUnit = kBins / range.getWidth(), zero = -range.min * binsPerUnit;
  std::vector<float> gains(width, binsPerUnit);
  for (auto [gain, factor] : llvm::zip(gains, factors))
    gain /= factor;

  // In two loops, of which the first vectorizes.
  std::vector<int32_t> bins(width);
  while (!values.empty()) {
    size_t count = std::min(width, values.size());
    const float *row = values.data();
    for (size_t index = 0; index < count; ++index) {
      float place = row[index] * gains[index] + zero;
      place = place > 0 ? place : 0;
      place = place < kBins - 1 ? place : kBins - 1;
      bins[index] = row[index] == 0 ? kBins : static_cast<int32_t>(place);
    }
    for (size_t index = 0; index < count; ++index)
      ++counts[bins[index]];
    values = values.drop_front(count);
  }
}

Interval Histogram::getInterval(int firstBin, int endBin) const {
  return {std::min(getEdge(firstBin), 0.0f),
          endBin == kBins ? range.max : std::max(getEdge(endBin), 0.0f)};
}

Interval Histogram::getPercentile(double percent) const {
  int zero = std::min<int>(-range.min / range.getWidth() * kBins, kBins - 1);
  auto countSpare = [&](int begin, int end) {
    return std::accumulate(&counts[begin], &counts[end], 0.0) *
           (100 - percent) / 100;
  };
  int first = 0, end = kBins;
  for (double spare = countSpare(0, zero);
       first < zero && (spare -= counts[first]) >= 0;)
    ++first;
  for (double spare = countSpare(zero, kBins);
       end > zero + 1 && (spare -= counts[end - 1]) >= 0;)
    --end;
  return getInterval(first, end);
}

Interval Histogram::getLeastError(int64_t steps) const {
  // In units of a bin: the error of clipping all below, or above, each edge.
  std::vector<double> below(kBins + 1), above(kBins + 1);
  double count = 0, distances = 0;
  auto pass = [&](int bin, double error) {
    error += 2 * distances + count + counts[bin] / 3.0;
    distances += count + counts[bin] / 2.0;
    count += counts[bin];
    return error;
  };
  for (int bin = 0; bin < kBins; ++bin)
    below[bin + 1] = pass(bin, below[bin]);
  count = distances = 0;
  for (int bin = kBins - 1; bin >= 0; --bin)
    above[bin] = pass(bin, above[bin + 1]);

  auto getError = [&](int first, int end) {
    double step = double(end - first) / steps;
    return below[first] + above[end] + count * step * step / 12;
  };
  // The error is convex, so moving each end in turn finds the least.
  double zero = -range.min / range.getWidth() * kBins;
  int first = 0, end = kBins;
  for (int width = 0; width != end - first;) {
    width = end - first;
    if (first + 1 < zero && getError(first + 1, end) < getError(first, end))
      ++first;
    if (end - 1 > zero && getError(first, end - 1) < getError(first, end))
      --end;
  }
  return getInterval(first, end);
}

} // namespace mlir::precast
