// A softmax gives NaN for a row of minus infinity. PyTorch defines attention to
// give zeros there, so its exporters follow the softmax with a guard.

#ifndef PRECAST_COMPILER_SIMPLIFY_GUARDEDSOFTMAX_H
#define PRECAST_COMPILER_SIMPLIFY_GUARDEDSOFTMAX_H

#include "dialects/graph/GraphOps.h"

namespace mlir::precast {

/// The softmax whose NaNs `select` replaces with zeros, or null.
graph::SoftmaxOp matchGuardedSoftmax(graph::SelectOp select);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_SIMPLIFY_GUARDEDSOFTMAX_H
