#include "compiler/simplify/Matchers.h"
#include "compiler/simplify/Passes.h"
#include "dialects/graph/Builder.h"
#include "dialects/graph/Constants.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace mlir::precast {

#define GEN_PASS_DEF_RECOMPOSEPASS
#include "compiler/simplify/Passes.h.inc"

using namespace graph;

/// Exporters write these constants to five digits or more.
static constexpr float kTolerance = 1e-4f;

/// No spelling has more operations in one product than this.
static constexpr int kMaxProductDepth = 4;

static bool isNear(float value, float wanted) {
  return std::abs(value - wanted) <= kTolerance * std::abs(wanted);
}

/// The x of `x + constant`, or null. Folding has put the constant last.
static Value matchPlus(Value value, float constant) {
  auto add = value ? value.getDefiningOp<AddOp>() : nullptr;
  return add && matchScalar(add.getRhs()) == constant ? add.getLhs() : nullptr;
}

namespace {
/// A tree of multiplications, however it was ordered and grouped.
struct Product {
  /// A value with other users is a factor, even if it is a product itself.
  static Product of(Value value) {
    Product product;
    product.expand(value, kMaxProductDepth);
    return product;
  }

  /// Whether this is `wanted` times `power` factors of `x`.
  bool is(float wanted, Value x, size_t power) const {
    return isNear(coefficient, wanted) && factors.size() == power &&
           llvm::all_of(factors, [&](Value factor) { return factor == x; });
  }

  /// If this is `x` times one other factor, that factor.
  Value getCofactor(Value x) const {
    if (factors.size() != 2 || !llvm::is_contained(factors, x))
      return nullptr;
    return factors[factors[0] == x ? 1 : 0];
  }

  float coefficient = 1;
  SmallVector<Value, 3> factors;

private:
  void add(Value value, int depth) {
    if (std::optional<float> scalar = matchScalar(value))
      coefficient *= *scalar;
    else
      expand(value, value.hasOneUse() ? depth : 0);
  }

  void expand(Value value, int depth) {
    auto mul = value.getDefiningOp<MulOp>();
    auto div = value.getDefiningOp<DivOp>();
    if (depth > 0 && mul) {
      add(mul.getLhs(), depth - 1);
      add(mul.getRhs(), depth - 1);
    } else if (depth > 0 && div && matchScalar(div.getRhs())) {
      coefficient /= *matchScalar(div.getRhs());
      add(div.getLhs(), depth - 1);
    } else {
      factors.push_back(value);
    }
  }
};
} // namespace

static bool isSigmoidOf(Value gate, Value x) {
  auto sigmoid = gate.getDefiningOp<SigmoidOp>();
  return sigmoid && sigmoid.getInput() == x;
}

static bool isHardSigmoidOf(Value gate, Value x) {
  auto hard = gate.getDefiningOp<HardSigmoidOp>();
  return hard && hard.getInput() == x && hard.getBeta().isExactlyValue(0.5) &&
         isNear(hard.getAlpha().convertToFloat(), 1.0f / 6);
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
  if (!isNear(argument.coefficient,
              llvm::numbers::sqrt2f * llvm::numbers::inv_sqrtpif))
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
        if (isNear(product.coefficient, activation.coefficient) &&
            activation.isGateOf(gate, x))
          return activation.build(builder, x);
  return nullptr;
}

/// The input of a mean along the last axis, or null.
static Value matchRowMean(Value value) {
  auto mean = value.getDefiningOp<ReduceMeanOp>();
  return mean && mean.getAxes() == ArrayRef(mean.getType().getRank() - 1)
             ? mean.getInput()
             : nullptr;
}

/// The v of `1 / sqrt(v)` or of `pow(v, -0.5)`, or null.
static Value matchInverseRoot(Value value) {
  if (auto pow = value.getDefiningOp<PowOp>())
    return matchScalar(pow.getRhs()) == -0.5f ? pow.getLhs() : nullptr;
  auto div = value.getDefiningOp<DivOp>();
  auto root = div && matchScalar(div.getLhs()) == 1.0f
                  ? div.getRhs().getDefiningOp<SqrtOp>()
                  : nullptr;
  return root ? root.getInput() : nullptr;
}

/// The norm that is `x / sqrt(radicand)`, or null.
static Value buildNorm(Value x, Value radicand, graph::Builder &builder) {
  auto sum = radicand ? radicand.getDefiningOp<AddOp>() : nullptr;
  std::optional<float> epsilon = sum ? matchScalar(sum.getRhs()) : std::nullopt;
  Value squares = epsilon ? matchRowMean(sum.getLhs()) : nullptr;
  if (!squares || !Product::of(squares).is(1, x, 2))
    return nullptr;

  int64_t width = getShape(x).back();
  Value ones = builder.constant(SmallVector<float>(width, 1), width);
  auto centered = x.getDefiningOp<SubOp>();
  if (centered && matchRowMean(centered.getRhs()) == centered.getLhs())
    return builder.create<LayerNormOp>(centered.getLhs(), ones, Value(),
                                       APFloat(*epsilon));
  return builder.create<RmsNormOp>(x, ones, Value(), APFloat(*epsilon));
}

static Value recomposeNorm(Operation *op, graph::Builder &builder) {
  Type type = op->getResult(0).getType();
  if (isa<DivOp>(op)) {
    auto root = op->getOperand(1).getDefiningOp<SqrtOp>();
    return root && op->getOperand(0).getType() == type
               ? buildNorm(op->getOperand(0), root.getInput(), builder)
               : nullptr;
  }
  for (unsigned side : {0, 1})
    if (Value x = op->getOperand(side); x.getType() == type)
      if (Value norm =
              buildNorm(x, matchInverseRoot(op->getOperand(1 - side)), builder))
        return norm;
  return nullptr;
}

namespace {
/// Every composite ends in a multiplication or a division.
template <typename Op>
struct RecomposeFrom : OpRewritePattern<Op> {
  using OpRewritePattern<Op>::OpRewritePattern;

  LogicalResult matchAndRewrite(Op op,
                                PatternRewriter &rewriter) const override {
    if (!op.getType().getElementType().isF32())
      return failure();
    graph::Builder builder(rewriter, op.getLoc());
    Value composite = recomposeActivation(op, builder);
    if (!composite)
      composite = recomposeNorm(op, builder);
    if (!composite)
      return failure();
    rewriter.replaceOp(op, composite);
    return success();
  }
};

struct RecomposePass : impl::RecomposePassBase<RecomposePass> {
  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    patterns.add<RecomposeFrom<DivOp>, RecomposeFrom<MulOp>>(&getContext());
    if (failed(applyPatternsGreedily(getOperation(), std::move(patterns))))
      signalPassFailure();
  }
};
} // namespace

} // namespace mlir::precast
