#include "compiler/simplify/Matchers.h"
#include "compiler/simplify/Passes.h"
#include "dialects/graph/Builder.h"
#include "dialects/graph/Constants.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace mlir::precast {

#define GEN_PASS_DEF_ABSORBCONVERSIONSPASS
#include "compiler/simplify/Passes.h.inc"

using namespace graph;

/// Where an axis of the operand of `op` ends up whole, if it does.
static std::optional<int32_t> followAxis(Operation *op, int32_t axis) {
  if (auto transpose = dyn_cast<TransposeOp>(op))
    return llvm::find(transpose.getPermutation(), axis) -
           transpose.getPermutation().begin();
  if (!isa<ReshapeOp>(op))
    return std::nullopt;
  ArrayRef<int64_t> from = getShape(op->getOperand(0));
  ArrayRef<int64_t> to = getShape(op->getResult(0));
  for (auto [candidate, extent] : llvm::enumerate(to))
    if (extent == from[axis] && llvm::product_of(to.take_front(candidate)) ==
                                    llvm::product_of(from.take_front(axis)))
      return candidate;
  return std::nullopt;
}

/// The bias in the units of the sums of products. Null if it would not fit.
static Value encodeBias(graph::Builder &builder, Value bias, Value input,
                        Value weights) {
  TypedAttr real = getRealConstant(bias);
  if (!real)
    return nullptr;
  FailureOr<ConstantData> data = evaluate(real, std::nullopt);
  if (failed(data))
    return nullptr;
  ArrayRef<float> values = data->getValues<float>();
  Encoding sums = Encoding::get(weights).ofSums(Encoding::get(input).getScale(),
                                                values.size());
  for (auto [value, scale] : llvm::zip(values, sums.scales))
    if (!std::isnormal(scale) || !(std::abs(value / scale) < 0x1p31f))
      return nullptr;
  return builder.convert<QuantizeOp>(
      builder.constant(real), sums.toType(builder.getOpBuilder().getI32Type()));
}

/// Whether `op` has an integer form over the tensors that its operands are
/// dequantized from. A bias is for `encodeBias` to judge.
static bool canAbsorb(Operation *op) {
  if (!isa_and_nonnull<KernelOp>(op) || !op->hasOneUse() ||
      op->hasTrait<PlainOnly>() || isa<DequantizeOp, GatherOp>(op))
    return false;
  ValueRange operands = op->getOperands();
  if (isa<ConvOp, MatMulOp>(op)) {
    if (!getQuantizedWeights(op))
      return false;
    operands = operands.take_front();
  }
  return llvm::all_of(operands, [](Value operand) {
    Value stored = getDequantized(operand);
    return stored && isActivationEncoding(getElementType(stored));
  });
}

/// Whether a `quantize` of `value` can move up to an op that absorbs it.
/// Rounding commutes with whatever only picks or clamps values.
static bool leadsToAbsorbable(Value value) {
  Operation *op = value.getDefiningOp();
  while (op && !canAbsorb(op) && op->hasOneUse() &&
         (isa<ClampOp>(op) || op->hasTrait<KeepsEncoding>()))
    op = op->getOperand(0).getDefiningOp();
  return canAbsorb(op);
}

namespace {
/// move(dequantize(x)) = dequantize(move(x))
struct SinkDequantize : OpTraitRewritePattern<KeepsEncoding> {
  using OpTraitRewritePattern::OpTraitRewritePattern;

  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override {
    Value stored = getDequantized(op->getOperand(0));
    if (!stored)
      return failure();
    Type type = getElementType(stored);
    Encoding encoding = Encoding::get(type);
    bool isPerAxis = encoding.axis >= 0;
    if (isPerAxis) {
      std::optional<int32_t> axis = followAxis(op, encoding.axis);
      if (!axis)
        return failure();
      encoding.axis = *axis;
      type = encoding.toType(getStorageType(type));
    } else if (isa<MaxPoolOp>(op) && !isActivationEncoding(type)) {
      return failure();
    }

    graph::Builder builder(rewriter, op->getLoc());
    // Few kernels move packed elements, and none an encoding for each channel.
    if (isPerAxis || (isPacked(type) && !isa<GatherOp>(op))) {
      if (!getConstantAttr(stored))
        return failure();
      stored = builder.getStoredValues(stored);
    }
    SmallVector<Value> operands(op->getOperands());
    operands.front() = stored;
    Value moved = builder.convert<CastOp>(
        builder.retype(op, operands, getElementType(stored)), type);
    rewriter.replaceOp(
        op, builder.convert<DequantizeOp>(moved, rewriter.getF32Type()));
    return success();
  }
};

/// quantize(op(dequantize(x), ...)) = op(x, ...)
struct AbsorbQuantize : OpRewritePattern<QuantizeOp> {
  using OpRewritePattern::OpRewritePattern;

  LogicalResult matchAndRewrite(QuantizeOp quantize,
                                PatternRewriter &rewriter) const override {
    Type encoding = quantize.getType().getElementType();
    Value real = quantize.getInput();
    if (!isActivationEncoding(encoding) || isQuantized(real))
      return failure();
    Value result;
    if (Value stored = getDequantized(real);
        stored && isActivationEncoding(getElementType(stored)))
      result = graph::Builder(rewriter, quantize.getLoc())
                   .convert<QuantizeOp>(stored, encoding);
    else if (leadsToAbsorbable(real))
      result = absorb(real.getDefiningOp(), encoding, rewriter);
    if (!result)
      return failure();
    rewriter.replaceOp(quantize, result);
    return success();
  }

private:
  static Value absorb(Operation *op, Type encoding, PatternRewriter &rewriter) {
    graph::Builder builder(rewriter, op->getLoc());
    SmallVector<Value> operands(op->getOperands());
    if (!canAbsorb(op) || op->hasTrait<KeepsEncoding>()) {
      operands.front() =
          builder.convert<QuantizeOp>(operands.front(), encoding);
      return builder.retype(op, operands, encoding);
    }

    llvm::transform(operands, operands.begin(), getDequantized);
    if (isa<ConvOp, MatMulOp>(op) && operands.size() > 2) {
      operands[2] =
          encodeBias(builder, op->getOperand(2), operands[0], operands[1]);
      if (!operands[2])
        return nullptr;
    }
    if (isa<ConcatOp, PadOp>(op))
      for (Value &operand : operands)
        operand = builder.convert<QuantizeOp>(operand, encoding);
    return builder.retype(op, operands, encoding);
  }
};

struct AbsorbConversionsPass
    : impl::AbsorbConversionsPassBase<AbsorbConversionsPass> {
  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    patterns.add<AbsorbQuantize, SinkDequantize>(&getContext());
    if (failed(applyPatternsGreedily(
            getOperation(), std::move(patterns),
            GreedyRewriteConfig().setUseTopDownTraversal())))
      signalPassFailure();
  }
};
} // namespace

} // namespace mlir::precast
