#include "compiler/simplify/Passes.h"
#include "dialects/graph/Builder.h"
#include "dialects/graph/Constants.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace mlir::precast {

#define GEN_PASS_DEF_ABSORBCONVERSIONSPASS
#include "compiler/simplify/Passes.h.inc"

using namespace graph;

/// The quantized tensor of which `value` holds the real values, or null.
static Value getDequantized(Value value) {
  auto dequantize = value.getDefiningOp<DequantizeOp>();
  return dequantize ? dequantize.getInput() : nullptr;
}

static bool isActivationEncoding(Type type) {
  auto quantized = dyn_cast<quant::UniformQuantizedType>(type);
  return quantized && quantized.getStorageTypeIntegralWidth() <= 16;
}

static Type getPerAxisType(quant::QuantizedType like, ArrayRef<double> scales,
                           ArrayRef<int64_t> zeroPoints, int32_t axis) {
  return quant::UniformQuantizedPerAxisType::get(
      like.getFlags(), like.getStorageType(), like.getExpressedType(), scales,
      zeroPoints, axis, like.getStorageTypeMin(), like.getStorageTypeMax());
}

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

/// A copy of `op` over `operands`, whose result has `elementType`.
static Value retype(graph::Builder &builder, Operation *op, ValueRange operands,
                    Type elementType) {
  return builder.rebuild(op, operands, [&](Operation *copy) {
    Value result = copy->getResult(0);
    result.setType(getTensorType(result).clone(elementType));
  });
}

/// The real values of a float or dequantized constant.
static TypedAttr getRealConstant(Value value) {
  Value stored = getDequantized(value);
  if (!stored || !getConstantAttr(stored))
    return getConstantAttr(value);
  return foldKernel({"dequantize"}, getConstantAttr(stored), stored.getType(),
                    getTensorType(value));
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
  float inputScale = Encoding::get(input).getScale();
  Encoding weightEncoding = Encoding::get(weights);
  SmallVector<double> scales;
  for (auto [channel, value] : llvm::enumerate(data->getValues<float>())) {
    float scale = inputScale * weightEncoding.getScale(channel);
    if (!std::isnormal(scale) || !(std::abs(value / scale) < 0x1p31f))
      return nullptr;
    scales.push_back(scale);
  }
  OpBuilder &types = builder.getOpBuilder();
  return builder.convert<QuantizeOp>(
      builder.constant(real),
      quant::UniformQuantizedPerAxisType::get(
          quant::QuantizationFlags::Signed, types.getI32Type(),
          types.getF32Type(), scales, SmallVector<int64_t>(scales.size()), 0,
          INT32_MIN, INT32_MAX));
}

/// Whether `op` has an integer form over the tensors that its operands are
/// dequantized from. A bias is for `encodeBias` to judge.
static bool canAbsorb(Operation *op) {
  if (!isa_and_nonnull<KernelOp>(op) || !op->hasOneUse() ||
      op->hasTrait<PlainOnly>() || isa<DequantizeOp, GatherOp>(op))
    return false;
  ValueRange operands = op->getOperands();
  if (isa<ConvOp, MatMulOp>(op)) {
    Value weights = getDequantized(operands[1]);
    if (!weights || getElementBytes(getElementType(weights)) > 2)
      return false;
    int32_t axis = Encoding::get(weights).axis;
    if (axis >= 0 && axis != getTensorType(weights).getRank() - 1)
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
    if (auto perAxis = dyn_cast<quant::UniformQuantizedPerAxisType>(type)) {
      std::optional<int32_t> axis =
          followAxis(op, perAxis.getQuantizedDimension());
      if (!axis || !getConstantAttr(stored))
        return failure();
      type = getPerAxisType(perAxis, perAxis.getScales(),
                            perAxis.getZeroPoints(), *axis);
    } else if (isa<MaxPoolOp>(op) && !isActivationEncoding(type)) {
      return failure();
    }

    graph::Builder builder(rewriter, op->getLoc());
    // An encoding for each channel cannot be carried through a reshape.
    if (Encoding::get(stored).axis >= 0)
      stored = builder.getStoredValues(stored);
    SmallVector<Value> operands(op->getOperands());
    operands.front() = stored;
    Value moved = builder.convert<CastOp>(
        retype(builder, op, operands, getElementType(stored)), type);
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
      return retype(builder, op, operands, encoding);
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
    return retype(builder, op, operands, encoding);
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
