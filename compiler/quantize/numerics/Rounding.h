// From real weights to integers and scales.

#ifndef PRECAST_COMPILER_QUANTIZE_NUMERICS_ROUNDING_H
#define PRECAST_COMPILER_QUANTIZE_NUMERICS_ROUNDING_H

#include "compiler/quantize/numerics/Moments.h"
#include "compiler/support/Headroom.h"

namespace mlir::precast {

/// The product of two such scales is still a normal f32.
constexpr float kMinScale = 1e-18f;

struct WeightFormat {
  bool operator==(const WeightFormat &other) const {
    return bits == other.bits && groupSize == other.groupSize;
  }

  /// 4 or 8 for signed integers; 16 or 32 for floats.
  unsigned bits;
  /// How many rows of a column share a scale, or 0 for all. The scale of a
  /// group may be negative, so that its greatest weight gets the lowest
  /// integer.
  int64_t groupSize = 0;
};

struct Rounding {
  /// [rows, columns]
  std::vector<int8_t> values;
  /// [groups of rows, columns]
  std::vector<float> scales;
  /// What to add to the bias of each column. It may be empty.
  std::vector<float> biasCorrection;
};

/// Rounds each of [rows, `columns`] finite weights to the nearest.
Rounding roundToNearest(llvm::ArrayRef<float> weights, int64_t columns,
                        WeightFormat format);

/// Rounds so that the layer's result is close, over inputs like those of
/// `moments`. If they have products, each row makes up for the errors of those
/// rounded before it, as in GPTQ. With `correctsBias`, the bias takes the mean
/// of what is left. `headroom` widens the scales as far as it takes.
Rounding roundForInputs(llvm::ArrayRef<float> weights, int64_t columns,
                        WeightFormat format, const Moments &moments,
                        bool correctsBias,
                        std::optional<Headroom> headroom = std::nullopt);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_QUANTIZE_NUMERICS_ROUNDING_H
