// What QNN knows of a tensor beyond its type. But for `isFixedPoint`, these
// take the values of a `qnn.graph`.

#ifndef PRECAST_DIALECTS_QNN_TENSORS_H
#define PRECAST_DIALECTS_QNN_TENSORS_H

#include "dialects/qnn/QnnOps.h"

namespace mlir::precast::qnn {

enum class Role { AppWrite, AppRead, AppReadWrite, Native, Static };

/// For an op of a graph, or null.
inline bool isNode(Operation *op) { return op && !isa<StaticOp, ReturnOp>(op); }

/// An input or a constant keeps its role even if the graph returns it.
Role getRole(Value tensor);

/// Whether it has an encoding, in its type or as a `qnn.static` of blocks.
bool isFixedPoint(Value tensor);

/// For each extent, whether it is only a bound. Empty for a static shape.
ArrayRef<bool> getDynamicFlags(Value tensor);

/// Its `qnn.name`, or null. An op's results share one.
StringAttr getGivenName(Value tensor);

} // namespace mlir::precast::qnn

#endif // PRECAST_DIALECTS_QNN_TENSORS_H
