#include "dialects/graph/Agreement.h"

namespace mlir::precast::graph {

using Groups = SmallVector<SmallVector<OperandAxis>>;

/// A group for each of the first `count` axes.
static Groups alongAxes(MutableArrayRef<OpOperand> operands, size_t count) {
  Groups groups(count);
  for (auto [axis, group] : llvm::enumerate(groups))
    for (OpOperand &operand : operands)
      group.push_back({&operand, axis});
  return groups;
}

static Groups ofAttention(MutableArrayRef<OpOperand> operands, size_t rank) {
  size_t rows = rank - 2, columns = rank - 1;
  OpOperand *query = &operands[0], *key = &operands[1], *value = &operands[2];
  SmallVector<OperandAxis> queries = {{query, rows}},
                           keys = {{key, rows}, {value, rows}};
  for (OpOperand &mask : operands.drop_front(3)) {
    queries.push_back({&mask, rows});
    keys.push_back({&mask, columns});
  }
  Groups groups = alongAxes(operands, rows);
  groups.append({queries, keys, {{query, columns}, {key, columns}}});
  return groups;
}

Groups getAgreeingAxes(Operation *op) {
  MutableArrayRef<OpOperand> operands = op->getOpOperands();
  if (isa<MatMulOp>(op))
    operands = operands.take_front(2);
  else if (isa<ScatterElementsOp>(op))
    operands = operands.drop_front();
  else if (!op->hasTrait<Pointwise>() && !isa<AttentionOp, ConcatOp>(op))
    return {};
  auto ranks = llvm::map_to_vector(
      operands, [](OpOperand &each) { return getShape(each.get()).size(); });
  if (ranks.size() < 2 || !llvm::all_equal(ranks))
    return {};
  size_t rank = ranks.front();
  if (!isa<AttentionOp, MatMulOp>(op)) {
    Groups groups = alongAxes(operands, rank);
    if (auto concat = dyn_cast<ConcatOp>(op); concat && concat.getAxis() < rank)
      groups.erase(groups.begin() + concat.getAxis());
    return groups;
  }
  if (rank < 2)
    return {};
  if (isa<AttentionOp>(op))
    return ofAttention(operands, rank);
  Groups groups = alongAxes(operands, rank - 2);
  groups.push_back({{&operands[0], rank - 1}, {&operands[1], rank - 2}});
  return groups;
}

LogicalResult verifyAgreement(Operation *op) {
  for (ArrayRef<OperandAxis> group : getAgreeingAxes(op)) {
    const OperandAxis *first = nullptr;
    for (const OperandAxis &each : group) {
      if (each.getExtent() == 1)
        continue;
      if (first && first->getExtent() != each.getExtent())
        return op->emitError() << "axis " << first->axis << " of "
                               << formatShape(getExtents(first->operand->get()))
                               << " does not match axis " << each.axis << " of "
                               << formatShape(getExtents(each.operand->get()));
      first = &each;
    }
  }
  // Weights have one length.
  if (isa<BlockMatMulOp, ConvOp, LayerNormOp, RmsNormOp>(op) &&
      (getExtents(op->getOperand(0)).take_back().varies() ||
       llvm::any_of(op->getOperands().drop_front(),
                    [](Value weights) { return varies(weights); })))
    return op->emitError() << "the channels of "
                           << formatShape(getExtents(op->getOperand(0)))
                           << " and the shape of the weights cannot vary";
  return success();
}

} // namespace mlir::precast::graph
