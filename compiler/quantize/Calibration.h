// What the steps of calibrating one method share.

#ifndef PRECAST_COMPILER_QUANTIZE_CALIBRATION_H
#define PRECAST_COMPILER_QUANTIZE_CALIBRATION_H

#include "compiler/quantize/Options.h"
#include "compiler/quantize/Recipe.h"
#include "compiler/quantize/SharedWeights.h"
#include "compiler/quantize/Taps.h"
#include "compiler/quantize/Widths.h"

namespace mlir::precast {

struct Calibration {
  StringRef getRangeMethod() const {
    if (!options.ranges.empty())
      return options.ranges;
    return recipe.scheme->activationBits == 8 ? "mse" : "minmax";
  }

  const graph::MethodVariants &method;
  const NodeNames &names;
  const SharedWeights &shared;
  /// For each variant.
  ArrayRef<Widths> widths;
  const QuantizeOptions &options;
  Recipe &recipe;
  Taps taps;
};

/// Once the taps have their extremes, gives layers and taps their factors.
void equalizeVariants(Calibration &calibration);

/// Once the taps have their histograms, gives the recipe its ranges.
void chooseRanges(Calibration &calibration);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_QUANTIZE_CALIBRATION_H
