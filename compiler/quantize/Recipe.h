// All that the quantizer has learnt and decided, by the names of `NodeNames`.
// With it, quantizing needs no data and always gives the same result.

#ifndef PRECAST_COMPILER_QUANTIZE_RECIPE_H
#define PRECAST_COMPILER_QUANTIZE_RECIPE_H

#include "compiler/quantize/Layer.h"
#include "compiler/quantize/NodeNames.h"
#include "compiler/quantize/Options.h"
#include "compiler/quantize/numerics/Interval.h"
#include "compiler/quantize/numerics/Rounding.h"
#include "dialects/graph/Builder.h"

namespace mlir::precast {

struct TensorRecipe {
  /// All that calibration saw.
  Interval observed;
  /// What the scheme's activations cover.
  Interval range;
};

struct RoundedWeights {
  /// Keeps the values in the context, once, however often they are used.
  static RoundedWeights adopt(Rounding rounding, WeightFormat format,
                              RankedTensorType weights);

  WeightFormat format;
  /// Of i8 whatever the format, in the shape of the weights.
  TypedAttr values;
  std::vector<float> scales, biasCorrection;
};

/// Each list of factors is for the last axis, or is empty.
struct LayerRecipe {
  /// The weights, and the bias if there is one, with the factors applied.
  Value adjustWeights(Layer layer, graph::Builder &builder) const;
  Value adjustBias(Layer layer, graph::Builder &builder) const;

  /// The input is divided by these, and the weights that meet it multiplied.
  std::vector<float> inputFactors;
  /// Whether the layer must divide its input itself. Otherwise it comes so.
  bool dividesInput = false;
  /// The result is divided by these.
  std::vector<float> outputFactors;
  /// Of the adjusted weights. In another format they round to the nearest.
  std::optional<RoundedWeights> rounded;
};

struct Override {
  /// As `NodeNames::matches` takes it.
  std::string nodes;
  const Precision *precision;
};

struct Recipe {
  /// That of the last override that matches, or null.
  const Precision *findOverride(Operation *op, const NodeNames &names) const;
  const Precision &getPrecision(Operation *op, const NodeNames &names) const;

  const Precision *scheme;
  int64_t groupSize;
  std::vector<Override> overrides = {};
  llvm::StringMap<TensorRecipe> tensors = {};
  llvm::StringMap<LayerRecipe> layers = {};
};

} // namespace mlir::precast

#endif // PRECAST_COMPILER_QUANTIZE_RECIPE_H
