#ifndef PRECAST_COMPILER_QUANTIZE_NARROWWEIGHTS_H
#define PRECAST_COMPILER_QUANTIZE_NARROWWEIGHTS_H

#include "compiler/quantize/Recipe.h"

namespace mlir::precast {

/// Builds the constants of narrow weights. It remembers those that it rounded,
/// since a model may share them, or be quantized several times.
class NarrowWeights {
public:
  /// Rounds a constant to the nearest, column by column. Nothing if its values
  /// are too large for `format`, which has at most 8 bits.
  std::optional<RoundedWeights> round(Value weights, WeightFormat format);

  /// A constant of f16, or null if the values do not fit.
  static Value toHalves(graph::Builder &builder, Value weights);

  /// The integers, as wide as their format, with no encoding.
  static Value getStored(graph::Builder &builder,
                         const RoundedWeights &weights);
  /// For weights with one scale to a column: the integers with that encoding.
  static Value getEncoded(graph::Builder &builder,
                          const RoundedWeights &weights);
  /// As [groups, columns].
  static Value getScales(graph::Builder &builder,
                         const RoundedWeights &weights);

  /// Widens the scale of each column whose bias would not fit an i32.
  static RoundedWeights makeRoomFor(ArrayRef<float> bias, float inputScale,
                                    RoundedWeights weights);

private:
  DenseMap<std::tuple<Attribute, unsigned, int64_t>,
           std::optional<RoundedWeights>>
      known;
};

} // namespace mlir::precast

#endif // PRECAST_COMPILER_QUANTIZE_NARROWWEIGHTS_H
