#ifndef PRECAST_COMPILER_BACKENDS_QNN_PATTERNS_H
#define PRECAST_COMPILER_BACKENDS_QNN_PATTERNS_H

#include "mlir/IR/PatternMatch.h"

namespace mlir::precast::qnn {

/// Patterns from `graph` to `qnn`, for ops that pass `checkSupport`. Constants
/// remain `graph.constant`s.
void populateConversionPatterns(RewritePatternSet &patterns);

} // namespace mlir::precast::qnn

#endif // PRECAST_COMPILER_BACKENDS_QNN_PATTERNS_H
