// The forms that a layer or a table lookup takes. Each function builds one
// before the float op, and gives its result, or null after an error.

#ifndef PRECAST_COMPILER_QUANTIZE_QUANTIZEDLAYERS_H
#define PRECAST_COMPILER_QUANTIZE_QUANTIZEDLAYERS_H

#include "compiler/quantize/EncodingPlan.h"
#include "compiler/quantize/NarrowWeights.h"

namespace mlir::precast {

enum class Form {
  /// What a program runs.
  Integer,
  /// Float ops between `quantize` and `dequantize`, as other tools take them.
  /// Rounding to float16, and with a scale for each token, is left out.
  Simulated,
};

/// `input` is the layer's own, encoded as `plan` says. The result is too.
Value buildLayer(graph::Builder &builder, Layer layer, Value input,
                 const OpPlan &plan, LayerRecipe recipe, NarrowWeights &narrow,
                 Form form);

Value buildTableLookup(graph::Builder &builder, graph::GatherOp lookup,
                       WeightFormat format, NarrowWeights &narrow, Form form);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_QUANTIZE_QUANTIZEDLAYERS_H
