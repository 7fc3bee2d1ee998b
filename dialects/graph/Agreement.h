// Which axes of an op's operands must be equally long.

#ifndef PRECAST_DIALECTS_GRAPH_AGREEMENT_H
#define PRECAST_DIALECTS_GRAPH_AGREEMENT_H

#include "dialects/graph/GraphOps.h"

namespace mlir::precast::graph {

struct OperandAxis {
  Extent getExtent() const { return getExtents(operand->get())[axis]; }

  OpOperand *operand;
  size_t axis;
};

/// Groups of axes that must have one extent, but for those that broadcast from
/// 1. It is empty if the operands have the wrong ranks.
SmallVector<SmallVector<OperandAxis>> getAgreeingAxes(Operation *op);

/// A kernel sees only one size, so this checks that the extents agree in all.
LogicalResult verifyAgreement(Operation *op);

} // namespace mlir::precast::graph

#endif // PRECAST_DIALECTS_GRAPH_AGREEMENT_H
