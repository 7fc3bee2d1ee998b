#ifndef PRECAST_COMPILER_QUANTIZE_CALIBRATE_H
#define PRECAST_COMPILER_QUANTIZE_CALIBRATE_H

#include "compiler/quantize/Widths.h"

namespace mlir::precast {

/// Runs samples through `method`, twice, and adds to `recipe` the factors that
/// equalize it, the ranges of its tensors, and its rounded weights. Its memory
/// does not depend on the number of samples.
LogicalResult calibrate(func::FuncOp method, const NodeNames &names,
                        const Widths &widths, const QuantizeOptions &options,
                        Recipe &recipe);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_QUANTIZE_CALIBRATE_H
