#ifndef PRECAST_COMPILER_QUANTIZE_APPLYRECIPE_H
#define PRECAST_COMPILER_QUANTIZE_APPLYRECIPE_H

#include "compiler/quantize/QuantizedLayers.h"

namespace mlir::precast {

/// Turns the float ops of a placed module into quantized ones. Conversions
/// appear only where unlike ops meet.
LogicalResult applyRecipe(ModuleOp module, const Recipe &recipe,
                          NarrowWeights &narrow, Form form = Form::Integer);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_QUANTIZE_APPLYRECIPE_H
