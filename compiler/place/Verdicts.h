// What the cost model decided for an op, to hold when it is placed again.
//
// The quantizer and the layout passes replace ops in between, and a location is
// all that each of them hands on. So that is where a verdict is kept.

#ifndef PRECAST_COMPILER_PLACE_VERDICTS_H
#define PRECAST_COMPILER_PLACE_VERDICTS_H

#include "mlir/IR/Operation.h"

namespace mlir::precast {

void recordKept(Operation *op, StringAttr delegate);
void recordLeftOut(Operation *op, StringAttr delegate, StringAttr reason);

bool wasKept(Operation *op, StringRef delegate);
/// Null unless the cost model took `op` off `delegate`.
StringAttr whyLeftOut(Operation *op, StringRef delegate);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_PLACE_VERDICTS_H
