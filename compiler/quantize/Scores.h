// What calibration must know of the input of a softmax, and of its masks.

#ifndef PRECAST_COMPILER_QUANTIZE_SCORES_H
#define PRECAST_COMPILER_QUANTIZE_SCORES_H

#include "compiler/quantize/Widths.h"

namespace mlir::precast {

/// Whether the scores of `softmax` need a range that suits a fixed encoding.
bool needsScoreRange(graph::SoftmaxOp softmax, const Widths &widths);

/// The least of the greatest values of the rows that calibration has seen.
class LowestPeak {
public:
  void include(ArrayRef<float> scores, size_t rowLength);
  /// At most 0. Rows that a mask hides wholly do not count, unless all are so.
  float get(bool mayBeMasked) const;

private:
  float ofAll = 0;
  std::optional<float> ofUnmasked;
};

/// What calibration saw of a tensor, if it looked.
using ObservedRange = function_ref<std::optional<Interval>(Value)>;

/// The tensors on the way to `scores`, and those too, that a mask may make
/// hugely negative. Calibration need not have seen that: its sentences may all
/// be full.
SmallVector<Value> findMaskCarriers(Value scores, ObservedRange observed);

/// What those are taken to reach.
constexpr float kMaskedScore = -5000;

} // namespace mlir::precast

#endif // PRECAST_COMPILER_QUANTIZE_SCORES_H
