#include "compiler/backends/qnn/OpTable.h"
#include "compiler/backends/qnn/rewrites/Rewrites.h"
#include "compiler/simplify/Matchers.h"
#include "dialects/graph/Constants.h"
#include "dialects/qnn/Encodings.h"

namespace mlir::precast::qnn {

using namespace graph;

static bool isFloat(Value value) { return getElementType(value).isF32(); }

static Value decomposeSilu(SiluOp op, graph::Builder &builder) {
  Value input = op.getInput();
  Type gate = getElementType(input);
  if (isQuantized(input))
    gate = getFixedEncoding("qnn.Sigmoid", getStorageType(gate));
  return builder.createAs<MulOp>(getElementType(op), input,
                                 builder.createAs<SigmoidOp>(gate, input));
}

static bool isMinusInfinity(float value) { return value == -INFINITY; }

/// Whether each key is seen, if the mask picks among constants. Null otherwise.
static Value findVisible(Value mask, graph::Builder &builder) {
  auto select = mask.getDefiningOp<SelectOp>();
  std::optional<float> ifTrue =
      select ? matchScalar(select.getIfTrue()) : std::nullopt;
  std::optional<float> ifFalse =
      select ? matchScalar(select.getIfFalse()) : std::nullopt;
  if (!ifTrue || !ifFalse ||
      isMinusInfinity(*ifTrue) == isMinusInfinity(*ifFalse))
    return nullptr;
  Value condition = select.getCondition();
  if (isMinusInfinity(*ifFalse))
    return condition;
  Value yes = builder.convert<CastOp>(builder.constant(1.0f, {}),
                                      getElementType(condition));
  return builder.binary<BitwiseOp>(condition, yes, BitOperation::Xor);
}

static bool mayBeMinusInfinity(Value mask) {
  if (FailureOr<ConstantData> data = evaluate(mask); succeeded(data))
    return llvm::any_of(data->getValues<float>(), isMinusInfinity);
  auto select = mask.getDefiningOp<SelectOp>();
  return !select || mayBeMinusInfinity(select.getIfTrue()) ||
         mayBeMinusInfinity(select.getIfFalse());
}

static Value applyMasks(AttentionOp op, Value scores, graph::Builder &builder) {
  for (Value mask : op.getMasks())
    if (!isFloat(mask))
      scores = builder.select(
          mask, scores, builder.constant(op.getFill().convertToFloat(), {}));
    else if (matchScalar(mask) != 0)
      scores = builder.binary<AddOp>(scores, mask);
  return scores;
}

/// Whether each query sees any key. Null if all do, whatever the inputs are.
static Value findSighted(AttentionOp op, graph::Builder &builder) {
  auto hides = [&](Value mask) {
    return isFloat(mask) ? mayBeMinusInfinity(mask)
                         : isMinusInfinity(op.getFill().convertToFloat());
  };
  if (llvm::none_of(op.getMasks(), hides))
    return nullptr;
  // Asking conditions, rather than values, leaves the masks free to be finite.
  Value mask = op.getMasks().front();
  Value visible = op.getMasks().size() > 1 ? nullptr
                  : isFloat(mask)          ? findVisible(mask, builder)
                                           : mask;
  if (!visible)
    visible =
        builder.compare(Comparison::Less, builder.constant(-INFINITY, {}),
                        applyMasks(op, builder.constant(0.0f, {}), builder));
  Value sighted = builder.compare(
      Comparison::Less,
      builder.convert<CastOp>(builder.constant(0.0f, {}),
                              builder.getOpBuilder().getI32Type()),
      builder.create<ReduceOp>(
          builder.convert<CastOp>(visible, builder.getOpBuilder().getI32Type()),
          Combiner::Max, ArrayRef(op.getType().getRank() - 1)));
  FailureOr<ConstantData> flags = evaluate(sighted);
  return failed(flags) || llvm::is_contained(flags->getBytes(), 0) ? sighted
                                                                   : nullptr;
}

static Value decomposeAttention(AttentionOp op, graph::Builder &builder) {
  Value query = op.getQuery();
  if (!op.getScale().isExactlyValue(1))
    query = builder.binary<MulOp>(
        query, builder.constant(op.getScale().convertToFloat(), {}));
  Value scores = builder.create<MatMulOp>(
      query, builder.transposeMatrices(op.getKey()), /*bias=*/Value());
  Value shares = builder.create<SoftmaxOp>(applyMasks(op, scores, builder),
                                           op.getType().getRank() - 1);
  Value result =
      builder.create<MatMulOp>(shares, op.getValue(), /*bias=*/Value());
  Value sighted = op.getZeroBlind() ? findSighted(op, builder) : nullptr;
  return sighted ? builder.select(sighted, result, builder.constant(0.0f, {}))
                 : result;
}

/// Takes the bias off an op whose counterpart has none.
static Value separateBias(Operation *op, graph::Builder &builder) {
  auto product = dyn_cast<MatMulOp>(op);
  if (op->getNumOperands() < 3 || !llvm::all_of(op->getOperands(), isFloat) ||
      (product && isFullyConnected(product)))
    return nullptr;
  return builder.binary<AddOp>(
      builder.rebuild(op, op->getOperands().take_front(2)), op->getOperand(2));
}

/// The NPU's norms take only constants, so others are applied afterwards.
static Value separateScale(Operation *op, graph::Builder &builder) {
  if (!isFloat(op->getResult(0)) ||
      llvm::all_of(op->getOperands().drop_front(), getRealConstant))
    return nullptr;
  Value scale = op->getOperand(1);
  Value ones = builder.broadcast(builder.constant(1.0f, {}), getShape(scale));
  Value result = builder.binary<MulOp>(
      builder.rebuild(op, {op->getOperand(0), ones}), scale);
  return op->getNumOperands() > 2
             ? builder.binary<AddOp>(result, op->getOperand(2))
             : result;
}

static Value decomposeMath(MathOp op, graph::Builder &builder) {
  Value x = op.getInput();
  if (!isFloat(x))
    return nullptr;
  auto apply = [&](MathFunction function, Value input) {
    return builder.create<MathOp>(input, function);
  };
  switch (op.getKind()) {
  case MathFunction::Tan:
    return builder.binary<DivOp>(apply(MathFunction::Sin, x),
                                 apply(MathFunction::Cos, x));
  case MathFunction::Expm1:
    return builder.binary<SubOp>(apply(MathFunction::Exp, x),
                                 builder.constant(1.0f, {}));
  case MathFunction::Log1p:
    return apply(MathFunction::Log,
                 builder.binary<AddOp>(x, builder.constant(1.0f, {})));
  default:
    return nullptr;
  }
}

/// A rounded exponent is no integer, and so could not raise a negative base.
static Value decomposePower(PowOp op, graph::Builder &builder) {
  Value x = op.getLhs();
  std::optional<float> exponent = matchScalar(op.getRhs());
  if (x.getType() != op.getType() || !isFloat(x) ||
      (exponent != 2 && exponent != 3))
    return nullptr;
  Value square = builder.binary<MulOp>(x, x);
  return exponent == 2 ? square : builder.binary<MulOp>(square, x);
}

/// Each round doubles how many terms a sum has.
static Value decomposeCumSum(CumSumOp op, graph::Builder &builder) {
  if (!isFloat(op) || getElementCount(op) == 0)
    return nullptr;
  size_t axis = op.getAxis(), rank = getShape(op).size();
  Value sums = op.getInput();
  for (int64_t shift = 1; shift < getShape(op)[axis]; shift *= 2) {
    Shape kept(getShape(op)), zeros(rank, 0), before(rank, 0);
    kept[axis] -= shift;
    before[axis] = shift;
    sums = builder.binary<AddOp>(
        sums, builder.pad(builder.slice(sums, zeros, Shape(rank, 1), kept),
                          before, zeros));
  }
  return sums;
}

void addDecompositions(RewritePatternSet &patterns) {
  addRewrite<AttentionOp>(patterns, decomposeAttention);
  addRewrite<CumSumOp>(patterns, decomposeCumSum);
  addRewrite<LayerNormOp>(patterns, separateScale);
  addRewrite<MatMulOp>(patterns, separateBias);
  addRewrite<MathOp>(patterns, decomposeMath);
  addRewrite<PowOp>(patterns, decomposePower);
  addRewrite<RmsNormOp>(patterns, separateBias);
  addRewrite<RmsNormOp>(patterns, separateScale);
  addRewrite<SiluOp>(patterns, decomposeSilu);
}

} // namespace mlir::precast::qnn
