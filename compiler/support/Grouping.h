// Moving ops into and out of a `graph.partition` or `graph.fusion`.

#ifndef PRECAST_COMPILER_SUPPORT_GROUPING_H
#define PRECAST_COMPILER_SUPPORT_GROUPING_H

#include "dialects/graph/GraphOps.h"

namespace mlir::precast {

/// The results of `ops` that something else uses.
SmallVector<Value> getEscapingValues(ArrayRef<Operation *> ops);

/// Moves `ops` into the empty region of `group`, whose results stand for
/// `escaping` from then on.
void fillGroup(Operation *group, ArrayRef<Operation *> ops,
               ArrayRef<Value> escaping);

/// Moves `ops`, in order, into a new group at the builder's insertion point.
template <typename GroupOp, typename... Attributes>
GroupOp createGroup(OpBuilder &builder, ArrayRef<Operation *> ops,
                    Attributes... attributes) {
  SmallVector<Value> escaping = getEscapingValues(ops);
  Location loc = builder.getFusedLoc(
      llvm::map_to_vector(ops, [](Operation *op) { return op->getLoc(); }));
  auto group = GroupOp::create(builder, loc, ValueRange(escaping).getTypes(),
                               attributes...);
  fillGroup(group, ops, escaping);
  return group;
}

/// Replaces a group by the ops in it.
void dissolveGroup(Operation *group);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_SUPPORT_GROUPING_H
