#ifndef PRECAST_COMPILER_BACKENDS_QNN_DECOMPOSITIONS_H
#define PRECAST_COMPILER_BACKENDS_QNN_DECOMPOSITIONS_H

#include "mlir/IR/PatternMatch.h"

namespace mlir::precast::qnn {

/// Restates `graph` ops that QNN lacks in terms of those that it has.
void addDecompositions(RewritePatternSet &patterns);

} // namespace mlir::precast::qnn

#endif // PRECAST_COMPILER_BACKENDS_QNN_DECOMPOSITIONS_H
