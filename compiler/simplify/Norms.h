// Layer and RMS norms that were spelled out, along any one axis. Each function
// gives what should replace `result`, or null.

#ifndef PRECAST_COMPILER_SIMPLIFY_NORMS_H
#define PRECAST_COMPILER_SIMPLIFY_NORMS_H

#include "dialects/graph/Builder.h"

namespace mlir::precast {

/// For a product or quotient: (x - mean) / deviation, perhaps times a constant.
/// It may be in f64, over values that were widened from f32.
Value recomposeNorm(Value result, graph::Builder &builder);

/// For a sum: x * gain + (bias - mean * gain), where gain = scale / deviation.
Value recomposeShiftedNorm(Value result, graph::Builder &builder);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_SIMPLIFY_NORMS_H
