#include "compiler/simplify/Passes.h"
#include "dialects/graph/Builder.h"
#include "dialects/graph/Constants.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace mlir::precast {

#define GEN_PASS_DEF_WIDENSHORTFLOATSPASS
#include "compiler/simplify/Passes.h.inc"

using namespace graph;

/// How far back to look for a rounding, which bounds the search.
static constexpr int kMaxMoves = 8;

static bool onlyPicksValues(Operation *op) {
  return op && (op->hasTrait<KeepsEncoding>() ||
                isa<ConcatOp, GatherElementsOp, PadOp, SelectOp>(op));
}

static bool isProvisional(Value value, int moves) {
  Operation *op = value.getDefiningOp();
  if (!isShortFloat(getElementType(value)))
    return false;
  if (auto rounding = dyn_cast_if_present<CastOp>(op))
    return rounding.getProvisional() &&
           getElementType(rounding.getInput()).isF32();
  // A padding value is rounded to the type that it pads.
  if (auto pad = dyn_cast_if_present<PadOp>(op);
      pad && !pad.getValue().isZero())
    return false;
  return moves > 0 && onlyPicksValues(op) &&
         llvm::any_of(op->getOperands().take_front(3), [&](Value operand) {
           return isProvisional(operand, moves - 1);
         });
}

static LogicalResult skipRounding(CastOp widening, PatternRewriter &rewriter) {
  Type f32 = widening.getType().getElementType();
  if (!f32.isF32() || !isProvisional(widening.getInput(), kMaxMoves))
    return failure();
  Operation *source = widening.getInput().getDefiningOp();
  if (isa<CastOp>(source)) {
    rewriter.replaceOp(widening, source->getOperand(0));
    return success();
  }
  graph::Builder builder(rewriter, source->getLoc());
  auto operands = llvm::map_to_vector(source->getOperands(), [&](Value each) {
    return isShortFloat(getElementType(each))
               ? builder.convert<CastOp>(each, f32)
               : each;
  });
  rewriter.replaceOp(widening, builder.retype(source, operands, f32));
  return success();
}

static LogicalResult narrowTable(GatherOp op, PatternRewriter &rewriter) {
  Type narrow = findShortSource(op.getInput());
  if (!narrow)
    return failure();
  graph::Builder builder(rewriter, op.getLoc());
  Value rows = builder.retype(
      op, {builder.convert<CastOp>(op.getInput(), narrow), op.getIndices()},
      narrow);
  rewriter.replaceOp(op, builder.convert<CastOp>(rows, rewriter.getF32Type()));
  return success();
}

namespace {
struct WidenShortFloatsPass
    : impl::WidenShortFloatsPassBase<WidenShortFloatsPass> {
  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    patterns.add(narrowTable);
    patterns.add(skipRounding);
    if (failed(applyPatternsGreedily(getOperation(), std::move(patterns))))
      signalPassFailure();
  }
};
} // namespace

} // namespace mlir::precast
