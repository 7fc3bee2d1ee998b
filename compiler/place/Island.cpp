#include "compiler/place/Island.h"

#include "dialects/graph/Constants.h"
#include "llvm/ADT/IntEqClasses.h"

namespace mlir::precast {

/// The operands and results of `op`, each once. A delegate holds its constants
/// from the start, so they are left out.
static llvm::SetVector<Value> getVariables(Operation *op) {
  llvm::SetVector<Value> values;
  for (Value value : llvm::concat<Value>(op->getOperands(), op->getResults()))
    if (!graph::getConstantAttr(value))
      values.insert(value);
  return values;
}

std::vector<SmallVector<Operation *>>
groupConnected(ArrayRef<Operation *> ops) {
  llvm::IntEqClasses classes(ops.size());
  DenseMap<Value, unsigned> firstMention;
  for (auto [index, op] : llvm::enumerate(ops))
    for (Value value : getVariables(op))
      classes.join(firstMention.try_emplace(value, index).first->second, index);
  classes.compress();
  std::vector<SmallVector<Operation *>> groups(classes.getNumClasses());
  for (auto [index, op] : llvm::enumerate(ops))
    groups[classes[index]].push_back(op);
  return groups;
}

Island::Island(ArrayRef<Operation *> ops, const Estimator &estimator)
    : ops(ops), estimator(estimator) {
  for (Operation *op : ops) {
    for (Value result : op->getResults())
      uses[result].all = result.getNumUses();
    setInside(op, true);
  }
}

int64_t Island::getTransferredBytes(Value value) const {
  Uses count = uses.lookup(value);
  bool crosses = inside.contains(value.getDefiningOp())
                     ? count.inside < count.all
                     : count.inside > 0;
  return crosses ? estimator.getBytes(value) : 0;
}

void Island::setInside(Operation *op, bool isInside) {
  llvm::SetVector<Value> values = getVariables(op);
  for (Value value : values)
    transferredBytes -= getTransferredBytes(value);
  if (isInside)
    inside.insert(op);
  else
    inside.erase(op);
  for (Value operand : op->getOperands())
    uses[operand].inside += isInside ? 1 : -1;
  for (Value value : values)
    transferredBytes += getTransferredBytes(value);
}

SmallVector<Operation *> Island::findFringe(Edge edge) const {
  llvm::SetVector<Operation *> fringe;
  auto canGo = [&](Operation *neighbor) {
    return !inside.contains(neighbor) || fringe.contains(neighbor);
  };
  // Taking an op from the middle would cut the partition in two.
  auto isAtEdge = [&](Operation *op) {
    return edge == Edge::Exit
               ? llvm::all_of(op->getUsers(), canGo)
               : llvm::all_of(op->getOperands(), [&](Value each) {
                   return canGo(each.getDefiningOp());
                 });
  };
  for (size_t step = 0; step < ops.size(); ++step) {
    Operation *op = ops[edge == Edge::Entry ? step : ops.size() - 1 - step];
    if (inside.contains(op) && onlyMovesOrConverts(op) && !getPin(op) &&
        isAtEdge(op))
      fringe.insert(op);
  }
  return SmallVector<Operation *>(fringe.getArrayRef());
}

/// Tries each start of `fringe`, which finds the narrowest place in a chain.
void Island::shedBestPart(ArrayRef<Operation *> fringe, Listener listener) {
  int64_t before = transferredBytes, least = before;
  size_t best = 0;
  for (auto [index, op] : llvm::enumerate(fringe)) {
    setInside(op, false);
    if (transferredBytes < least) {
      least = transferredBytes;
      best = index + 1;
    }
  }
  for (Operation *op : fringe.drop_front(best))
    setInside(op, true);
  if (best > 0)
    listener(fringe.take_front(best), before);
}

void Island::shedFringes(Listener listener) {
  for (Edge edge : {Edge::Exit, Edge::Entry})
    for (ArrayRef<Operation *> fringe : groupConnected(findFringe(edge)))
      shedBestPart(fringe, listener);
}

} // namespace mlir::precast
