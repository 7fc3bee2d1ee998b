#include "compiler/partition/Passes.h"
#include "dialects/graph/GraphOps.h"
#include "dialects/graph/Reports.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::precast {

#define GEN_PASS_DEF_COUNTMULTIPLIESPASS
#include "compiler/partition/Passes.h.inc"

using namespace graph;

/// A constant, or what is decoded or rearranged from one on each run.
static bool isWeights(Value value) {
  while (isa_and_nonnull<CastOp, DequantizeOp, DequantizeBlocksOp, ReshapeOp,
                         TransposeOp>(value.getDefiningOp()))
    value = value.getDefiningOp()->getOperand(0);
  return value.getDefiningOp<ConstantOp>() != nullptr;
}

static bool isNarrowInteger(Value value) {
  auto type = dyn_cast<IntegerType>(getStorageType(getElementType(value)));
  return type && type.getWidth() <= 8;
}

static uint64_t countMultiplies(Operation *op) {
  uint64_t depth = 0;
  if (auto conv = dyn_cast<ConvOp>(op))
    depth = llvm::product_of(getShape(conv.getFilter()).drop_back());
  else if (isa<BlockMatMulOp, MatMulOp>(op) &&
           llvm::any_of(op->getOperands().take_front(2), isWeights))
    depth = getShape(op->getOperand(0)).back();
  else
    return 0;
  uint64_t count = llvm::SaturatingMultiply<uint64_t>(
      depth, getElementCount(op->getResult(0)));
  for (auto loop = op->getParentOfType<RepeatOp>(); loop;
       loop = loop->getParentOfType<RepeatOp>())
    count = llvm::SaturatingMultiply<uint64_t>(count, loop.getCount());
  return count;
}

static void addSaturating(int64_t &sum, uint64_t count) {
  sum += std::min<uint64_t>(count, INT64_MAX - sum);
}

namespace {
struct CountMultipliesPass
    : impl::CountMultipliesPassBase<CountMultipliesPass> {
  void runOnOperation() override {
    for (auto method : getOperation().getOps<func::FuncOp>()) {
      int64_t all = 0, narrow = 0;
      method.walk([&](Operation *op) {
        uint64_t count = countMultiplies(op);
        addSaturating(all, count);
        if (count > 0 &&
            llvm::all_of(op->getOperands().take_front(2), isNarrowInteger))
          addSaturating(narrow, count);
      });
      if (all > 0)
        method->setAttr(kMultipliesAttrName,
                        DenseI64ArrayAttr::get(&getContext(), {all, narrow}));
    }
  }
};
} // namespace

} // namespace mlir::precast
