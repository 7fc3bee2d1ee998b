#ifndef PRECAST_COMPILER_QUANTIZE_CALIBRATE_H
#define PRECAST_COMPILER_QUANTIZE_CALIBRATE_H

#include "compiler/quantize/SharedWeights.h"
#include "compiler/quantize/Widths.h"

namespace mlir::precast {

/// Runs samples through `method`, twice, and adds to `recipe` the factors that
/// equalize it, the ranges of its tensors, and its rounded weights. Its memory
/// does not depend on the number of samples. Each sample runs on the variant
/// for its shapes, and what it shows holds for them all.
LogicalResult calibrate(const graph::MethodVariants &method,
                        const NodeNames &names, const SharedWeights &shared,
                        ArrayRef<NamedBackend> backends,
                        const QuantizeOptions &options, Recipe &recipe);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_QUANTIZE_CALIBRATE_H
