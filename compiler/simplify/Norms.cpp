#include "compiler/simplify/Norms.h"

#include "compiler/simplify/Matchers.h"
#include "dialects/graph/Constants.h"

namespace mlir::precast {

using namespace graph;

namespace {
struct Mean {
  Value input;
  int64_t axis;
};

/// 1 / sqrt(variance + epsilon), times `scale` if there is one.
struct Gain {
  Value input;
  int64_t axis;
  float epsilon;
  /// If not, the variance is the mean square.
  bool isCentered;
  Value scale = nullptr;
};
} // namespace

/// What was widened to give `value`, or else `value`.
static Value skipWidening(Value value) {
  auto cast = value.getDefiningOp<CastOp>();
  return cast && getElementType(value).isF64() &&
                 isa<FloatType>(getElementType(cast.getInput()))
             ? cast.getInput()
             : value;
}

static std::optional<Mean> matchMean(Value value) {
  if (auto mean = value.getDefiningOp<ReduceMeanOp>();
      mean && mean.getAxes().size() == 1)
    return Mean{mean.getInput(), mean.getAxes().front()};
  auto div = value.getDefiningOp<DivOp>();
  auto sum = div ? div.getLhs().getDefiningOp<ReduceOp>() : nullptr;
  if (!sum || sum.getKind() != Combiner::Add || sum.getAxes().size() != 1)
    return std::nullopt;
  int64_t axis = sum.getAxes().front();
  Extent count = getExtents(sum.getInput())[axis];
  if (count.varies() || matchScalar(div.getRhs()) != count.getMax())
    return std::nullopt;
  return Mean{sum.getInput(), axis};
}

static bool isMeanOf(Value value, Value input, int64_t axis) {
  std::optional<Mean> mean = matchMean(value);
  return mean && mean->input == input && mean->axis == axis;
}

/// The x of `x - mean(x)`, or null.
static Value matchCentered(Value value, int64_t axis) {
  auto sub = value.getDefiningOp<SubOp>();
  return sub && isMeanOf(sub.getRhs(), sub.getLhs(), axis) ? sub.getLhs()
                                                           : nullptr;
}

/// The x of `x * x`, or null.
static Value matchSquare(Value value) {
  if (auto pow = value.getDefiningOp<PowOp>())
    return matchScalar(pow.getRhs()) == 2.0f ? pow.getLhs() : nullptr;
  auto mul = value.getDefiningOp<MulOp>();
  return mul && mul.getLhs() == mul.getRhs() ? mul.getLhs() : nullptr;
}

/// The x of `mean(x * x)`.
static std::optional<Mean> matchMeanSquare(Value value) {
  std::optional<Mean> mean = matchMean(value);
  if (!mean || !matchSquare(mean->input))
    return std::nullopt;
  return Mean{skipWidening(matchSquare(mean->input)), mean->axis};
}

static std::optional<Gain> matchRadicand(Value radicand) {
  auto sum = radicand ? radicand.getDefiningOp<AddOp>() : nullptr;
  std::optional<float> epsilon = sum ? matchScalar(sum.getRhs()) : std::nullopt;
  if (!epsilon)
    return std::nullopt;
  Value variance = sum.getLhs();
  if (std::optional<Mean> squares = matchMeanSquare(variance)) {
    Value x = matchCentered(squares->input, squares->axis);
    return Gain{x ? x : squares->input, squares->axis, *epsilon, bool(x)};
  }
  // mean(x * x) - mean(x) * mean(x), which rounding could take below zero.
  if (auto floor = variance.getDefiningOp<ClampOp>();
      floor && floor.getMin().isZero() && floor.getMax().isPosInfinity())
    variance = floor.getInput();
  auto sub = variance.getDefiningOp<SubOp>();
  std::optional<Mean> squares =
      sub ? matchMeanSquare(sub.getLhs()) : std::nullopt;
  Value mean = squares ? matchSquare(sub.getRhs()) : nullptr;
  if (!mean || !isMeanOf(mean, squares->input, squares->axis))
    return std::nullopt;
  return Gain{squares->input, squares->axis, *epsilon, /*isCentered=*/true};
}

static Value matchRoot(Value value) {
  Operation *op = value.getDefiningOp();
  auto math = dyn_cast_if_present<MathOp>(op);
  bool isRoot =
      isa_and_nonnull<SqrtOp>(op) ||
      (math && math.getKind() == MathFunction::Sqrt) ||
      (isa_and_nonnull<PowOp>(op) && matchScalar(op->getOperand(1)) == 0.5f);
  return isRoot ? op->getOperand(0) : nullptr;
}

static std::optional<Gain> matchGain(Value value) {
  if (auto pow = value.getDefiningOp<PowOp>();
      pow && matchScalar(pow.getRhs()) == -0.5f)
    return matchRadicand(pow.getLhs());
  Operation *op = value.getDefiningOp();
  if (!isa_and_nonnull<DivOp, MulOp>(op))
    return std::nullopt;
  // Folding has put the constant of a product last.
  bool divides = isa<DivOp>(op);
  Value scale = op->getOperand(divides ? 0 : 1);
  if (!getConstantAttr(scale) ||
      (!divides && op->getOperand(0).getDefiningOp<MulOp>()))
    return std::nullopt;
  std::optional<Gain> gain = divides
                                 ? matchRadicand(matchRoot(op->getOperand(1)))
                                 : matchGain(op->getOperand(0));
  if (!gain || gain->scale)
    return std::nullopt;
  if (matchScalar(scale) != 1.0f)
    gain->scale = scale;
  return gain;
}

/// The normalized input of `gain`, times its scale, with the type of `like`.
static Value buildNorm(const Gain &gain, Value like, graph::Builder &builder) {
  Type type = getElementType(like);
  if (getShape(gain.input) != getShape(like) ||
      getExtents(like)[gain.axis].varies() ||
      getElementType(gain.input).isF64())
    return nullptr;
  auto order = llvm::to_vector(llvm::seq<int64_t>(getShape(like).size()));
  std::swap(order[gain.axis], order.back());
  int64_t width = getShape(like)[gain.axis];
  Value ones = builder.constant(SmallVector<float>(width, 1), width);
  Value rows = builder.transpose(
      builder.convert<CastOp>(gain.input, getElementType(ones)), order);
  APFloat epsilon(gain.epsilon);
  rows = gain.isCentered
             ? builder.create<LayerNormOp>(rows, ones, Value(), epsilon)
             : builder.create<RmsNormOp>(rows, ones, Value(), epsilon);
  Value norm = builder.convert<CastOp>(builder.transpose(rows, order), type);
  return gain.scale ? builder.binary<MulOp>(norm, gain.scale) : norm;
}

Value recomposeNorm(Value result, graph::Builder &builder) {
  Operation *op = result.getDefiningOp();
  for (unsigned side = 0; side < (isa<DivOp>(op) ? 1u : 2u); ++side) {
    Value other = op->getOperand(1 - side);
    std::optional<Gain> gain =
        isa<DivOp>(op) ? matchRadicand(matchRoot(other)) : matchGain(other);
    Value x = skipWidening(op->getOperand(side));
    if (gain &&
        gain->input == (gain->isCentered ? matchCentered(x, gain->axis) : x))
      return buildNorm(*gain, result, builder);
  }
  return nullptr;
}

Value recomposeShiftedNorm(Value result, graph::Builder &builder) {
  Operation *sum = result.getDefiningOp();
  for (unsigned side : {0, 1}) {
    auto scaled = sum->getOperand(side).getDefiningOp<MulOp>();
    auto shift = sum->getOperand(1 - side).getDefiningOp<SubOp>();
    auto moved = shift ? shift.getRhs().getDefiningOp<MulOp>() : nullptr;
    if (!scaled || !moved || scaled.getType() != result.getType())
      continue;
    for (Value factor : scaled->getOperands()) {
      std::optional<Gain> gain = matchGain(factor);
      auto getOther = [&](MulOp mul) {
        return mul.getLhs() == factor ? mul.getRhs() : mul.getLhs();
      };
      if (gain && gain->isCentered && getOther(scaled) == gain->input &&
          llvm::is_contained(moved->getOperands(), factor) &&
          isMeanOf(getOther(moved), gain->input, gain->axis))
        return builder.binary<AddOp>(buildNorm(*gain, result, builder),
                                     shift.getLhs());
    }
  }
  return nullptr;
}

} // namespace mlir::precast
