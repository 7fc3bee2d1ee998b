#include "compiler/support/Grouping.h"

#include "mlir/IR/PatternMatch.h"

namespace mlir::precast {

SmallVector<Value> getEscapingValues(ArrayRef<Operation *> ops) {
  DenseSet<Operation *> inside(ops.begin(), ops.end());
  SmallVector<Value> escaping;
  for (Operation *op : ops)
    for (Value result : op->getResults())
      if (llvm::any_of(result.getUsers(),
                       [&](Operation *user) { return !inside.contains(user); }))
        escaping.push_back(result);
  return escaping;
}

void fillGroup(Operation *group, ArrayRef<Operation *> ops,
               ArrayRef<Value> escaping) {
  Block &body = group->getRegion(0).emplaceBlock();
  for (Operation *op : ops)
    op->moveBefore(&body, body.end());
  for (auto [inner, outer] : llvm::zip(escaping, group->getResults()))
    Value(inner).replaceUsesWithIf(outer, [&](OpOperand &use) {
      return use.getOwner()->getBlock() != &body;
    });
  auto builder = OpBuilder::atBlockEnd(&body);
  graph::YieldOp::create(builder, builder.getUnknownLoc(), escaping);
}

void dissolveGroup(Operation *group) {
  IRRewriter rewriter(group);
  Block &body = group->getRegion(0).front();
  Operation *yield = body.getTerminator();
  rewriter.inlineBlockBefore(&body, group);
  rewriter.replaceOp(group, yield->getOperands());
  rewriter.eraseOp(yield);
}

} // namespace mlir::precast
