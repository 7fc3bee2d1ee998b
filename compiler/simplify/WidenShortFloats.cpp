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

/// Whether a rounding or an overflow could change the result of `op` by far
/// more than it changes an operand.
static bool isDiscontinuous(Operation *op) {
  if (auto math = dyn_cast<MathOp>(op))
    return llvm::is_contained(
        {MathFunction::Ceil, MathFunction::Floor, MathFunction::Round},
        math.getKind());
  // A test for NaN is not.
  if (isa<CompareOp>(op))
    return op->getOperand(0) != op->getOperand(1);
  return isa<RemOp, TopKOp>(op) ||
         (isa<CastOp>(op) && getElementType(op->getResult(0)).isInteger());
}

/// Models take a softmax in f32 for its accuracy, and narrow its result only
/// because their next product needs that.
static bool feedsWeightsToProduct(CastOp widening) {
  auto rounding = widening.getInput().getDefiningOp<CastOp>();
  return rounding && isShortFloat(rounding.getType().getElementType()) &&
         rounding.getInput().getDefiningOp<SoftmaxOp>() &&
         llvm::all_of(widening->getUsers(), llvm::IsaPred<MatMulOp>);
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
  Type wide = widening.getType().getElementType();
  if (!(wide.isF32() || wide.isF64()) ||
      llvm::any_of(widening->getUsers(), isDiscontinuous) ||
      !(isProvisional(widening.getInput(), kMaxMoves) ||
        feedsWeightsToProduct(widening)))
    return failure();
  Operation *source = widening.getInput().getDefiningOp();
  graph::Builder builder(rewriter, source->getLoc());
  if (isa<CastOp>(source)) {
    rewriter.replaceOp(widening,
                       builder.convert<CastOp>(source->getOperand(0), wide));
    return success();
  }
  auto operands = llvm::map_to_vector(source->getOperands(), [&](Value each) {
    return isShortFloat(getElementType(each))
               ? builder.convert<CastOp>(each, wide)
               : each;
  });
  rewriter.replaceOp(widening, builder.retype(source, operands, wide));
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
