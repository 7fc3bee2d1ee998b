#include "compiler/simplify/Matchers.h"
#include "compiler/simplify/Norms.h"
#include "compiler/simplify/Passes.h"
#include "compiler/simplify/Product.h"
#include "dialects/graph/Builder.h"
#include "dialects/graph/Constants.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace mlir::precast {

#define GEN_PASS_DEF_RECOMPOSEPASS
#include "compiler/simplify/Passes.h.inc"

using namespace graph;

/// The x of `x + constant`, or null. Folding has put the constant last.
static Value matchPlus(Value value, float constant) {
  auto add = value ? value.getDefiningOp<AddOp>() : nullptr;
  return add && matchScalar(add.getRhs()) == constant ? add.getLhs() : nullptr;
}

static bool isSigmoidOf(Value gate, Value x) {
  auto sigmoid = gate.getDefiningOp<SigmoidOp>();
  return sigmoid && sigmoid.getInput() == x;
}

static bool isHardSigmoidOf(Value gate, Value x) {
  auto hard = gate.getDefiningOp<HardSigmoidOp>();
  return hard && hard.getInput() == x && hard.getBeta().isExactlyValue(0.5) &&
         Product::ofScalar(hard.getAlpha().convertToFloat())
             .isScaledBy(1.0f / 6);
}

/// relu6(x + 3)
static bool isShiftedRelu6Of(Value gate, Value x) {
  auto clamp = gate.getDefiningOp<ClampOp>();
  return clamp && clamp.getMin().isZero() && clamp.getMax().isExactlyValue(6) &&
         matchPlus(clamp.getInput(), 3) == x;
}

/// erf(x / sqrt(2)) + 1
static bool isErfGateOf(Value gate, Value x) {
  Value inner = matchPlus(gate, 1);
  auto erf = inner ? inner.getDefiningOp<MathOp>() : nullptr;
  return erf && erf.getKind() == MathFunction::Erf &&
         Product::of(erf.getInput()).is(llvm::numbers::inv_sqrt2f, x, 1);
}

/// tanh(sqrt(2 / pi) * (x + 0.044715 * x^3)) + 1, perhaps with x factored out.
static bool isTanhGateOf(Value gate, Value x) {
  constexpr float cubic = 0.044715f;
  Value inner = matchPlus(gate, 1);
  auto tanh = inner ? inner.getDefiningOp<TanhOp>() : nullptr;
  if (!tanh)
    return false;
  Product argument = Product::of(tanh.getInput());
  if (!argument.isScaledBy(llvm::numbers::sqrt2f * llvm::numbers::inv_sqrtpif))
    return false;
  if (Value square = matchPlus(argument.getCofactor(x), 1))
    return Product::of(square).is(cubic, x, 2);
  auto sum = argument.factors.size() == 1
                 ? argument.factors[0].getDefiningOp<AddOp>()
                 : nullptr;
  return sum && llvm::is_contained(sum->getOperands(), x) &&
         Product::of(sum->getOperand(sum.getLhs() == x ? 1 : 0))
             .is(cubic, x, 3);
}

namespace {
/// An activation that is `coefficient * x * gate(x)`.
struct GatedActivation {
  float coefficient;
  bool (*isGateOf)(Value gate, Value x);
  Value (*build)(graph::Builder &, Value x);
};
} // namespace

template <typename Op>
static Value buildUnary(graph::Builder &builder, Value x) {
  return builder.create<Op>(x);
}

static constexpr GatedActivation kGatedActivations[] = {
    {1, isSigmoidOf, buildUnary<SiluOp>},
    {1, isHardSigmoidOf, buildUnary<HardSwishOp>},
    {1.0f / 6, isShiftedRelu6Of, buildUnary<HardSwishOp>},
    {0.5f, isErfGateOf, buildUnary<GeluOp>},
    {0.5f, isTanhGateOf, buildUnary<GeluTanhOp>},
};

static Value recomposeActivation(Value result, graph::Builder &builder) {
  Product product = Product::of(result);
  for (Value x : product.factors)
    if (Value gate = product.getCofactor(x);
        gate && x.getType() == result.getType())
      for (const GatedActivation &activation : kGatedActivations)
        if (product.isScaledBy(activation.coefficient) &&
            activation.isGateOf(gate, x))
          return activation.build(builder, x);
  return nullptr;
}

/// max(x, c) or min(x, c), as a clamp.
static Value recomposeBound(Value result, graph::Builder &builder) {
  Operation *op = result.getDefiningOp();
  std::optional<float> bound = matchScalar(op->getOperand(1));
  Value x = op->getOperand(0);
  if (!bound || std::isnan(*bound) || x.getType() != result.getType())
    return nullptr;
  return isa<MaxOp>(op) ? builder.clamp(x, *bound, INFINITY)
                        : builder.clamp(x, -INFINITY, *bound);
}

/// The one axis along which `value` combines `input`.
static std::optional<int64_t> matchReduction(Value value, Combiner kind,
                                             Value input) {
  auto reduce = value.getDefiningOp<ReduceOp>();
  if (!reduce || reduce.getKind() != kind || reduce.getInput() != input ||
      reduce.getAxes().size() != 1)
    return std::nullopt;
  return reduce.getAxes().front();
}

/// exp(x) / sum(exp(x))
static Value recomposeSoftmax(Value result, graph::Builder &builder) {
  auto div = result.getDefiningOp<DivOp>();
  auto powers = div.getLhs().getDefiningOp<MathOp>();
  if (!powers || powers.getKind() != MathFunction::Exp)
    return nullptr;
  std::optional<int64_t> axis =
      matchReduction(div.getRhs(), Combiner::Add, powers);
  return axis ? builder.create<SoftmaxOp>(powers.getInput(), *axis) : nullptr;
}

/// A softmax subtracts the greatest value itself.
static Value dropShift(Value result, graph::Builder &builder) {
  auto softmax = result.getDefiningOp<SoftmaxOp>();
  auto shift = softmax.getInput().getDefiningOp<SubOp>();
  if (!shift || matchReduction(shift.getRhs(), Combiner::Max, shift.getLhs()) !=
                    int64_t(softmax.getAxis()))
    return nullptr;
  return builder.rebuild(softmax, shift.getLhs());
}

template <typename Op, Value (*Recompose)(Value, graph::Builder &),
          bool TakesF64 = false>
static LogicalResult rewrite(Op op, PatternRewriter &rewriter) {
  Type type = op.getType().getElementType();
  if (!type.isF32() && !(TakesF64 && type.isF64()))
    return failure();
  graph::Builder builder(rewriter, op.getLoc());
  Value composite = Recompose(op, builder);
  if (!composite)
    return failure();
  rewriter.replaceOp(op, composite);
  return success();
}

namespace {
struct RecomposePass : impl::RecomposePassBase<RecomposePass> {
  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    patterns.add(rewrite<AddOp, recomposeShiftedNorm>);
    ClampOp::getCanonicalizationPatterns(patterns, &getContext());
    patterns.add(rewrite<DivOp, recomposeActivation>);
    patterns.add(rewrite<DivOp, recomposeNorm, /*TakesF64=*/true>);
    patterns.add(rewrite<DivOp, recomposeSoftmax>);
    patterns.add(rewrite<MaxOp, recomposeBound>);
    patterns.add(rewrite<MinOp, recomposeBound>);
    patterns.add(rewrite<MulOp, recomposeActivation>);
    patterns.add(rewrite<MulOp, recomposeNorm, /*TakesF64=*/true>);
    patterns.add(rewrite<SoftmaxOp, dropShift>);
    if (failed(applyPatternsGreedily(getOperation(), std::move(patterns))))
      signalPassFailure();
  }
};
} // namespace

} // namespace mlir::precast
