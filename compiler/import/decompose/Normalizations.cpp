#include "compiler/import/decompose/Normalizations.h"

#include "compiler/import/decompose/Functions.h"
#include "compiler/import/decompose/Windows.h"

namespace mlir::precast {

using graph::formatShape;
using graph::Shape;

Moments buildMoments(Expr x, Axes axes) {
  Expr mean = buildMean(x, axes);
  Expr centered = x - mean;
  return {mean, centered, buildMean(centered * centered, axes)};
}

static Expr standardize(Expr x, Axes axes, float epsilon) {
  Moments moments = buildMoments(x, axes);
  return moments.centered / buildSqrt(moments.variance + epsilon);
}

/// `parameter` with the rank of `x`, if it broadcasts to that.
static Expr alignWith(Expr x, Expr parameter, StringRef role) {
  Expr aligned = x.wrap(x.getBuilder().expandToRank(parameter, x.getRank()));
  if (!aligned || graph::detail::broadcast(aligned.getExtents(),
                                           x.getExtents()) == x.getExtents())
    return aligned;
  return x.fail("cannot broadcast the " + role + " from " +
                formatShape(parameter.getExtents()) + " to " +
                formatShape(x.getExtents()));
}

template <typename Op>
static Expr buildTrailingNorm(Expr x, int64_t axis, Expr scale, Expr bias,
                              float epsilon) {
  scale = alignWith(x, scale, "scale");
  if (!scale)
    return scale;
  if (bias) {
    bias = alignWith(x, bias, "bias");
    if (!bias)
      return bias;
  }

  Extents trailing = x.getExtents().drop_front(axis);
  Extent width = trailing.getProduct();
  auto isSameForAllRows = [&](Expr parameter) {
    return !parameter ||
           parameter.getExtents().take_front(axis).getProduct() == 1;
  };
  if (x.isF32() && !width.varies() && isSameForAllRows(scale) &&
      isSameForAllRows(bias)) {
    auto toVector = [&](Expr parameter) -> Value {
      if (!parameter)
        return nullptr;
      return parameter.reshape(parameter.getExtents().drop_front(axis))
          .broadcast(trailing)
          .reshape(width);
    };
    Extents rows(x.getExtents().take_front(axis));
    rows.push_back(width);
    Value scales = toVector(scale), biases = toVector(bias);
    return x.reshape(rows)
        .apply<Op>(scales, biases, APFloat(epsilon))
        .reshape(x.getExtents());
  }

  auto axes = llvm::to_vector(llvm::seq(axis, x.getRank()));
  Expr normalized = std::is_same_v<Op, graph::LayerNormOp>
                        ? standardize(x, axes, epsilon)
                        : x / buildSqrt(buildMean(x * x, axes) + epsilon);
  return bias ? normalized * scale + bias : normalized * scale;
}

Expr buildLayerNorm(Expr x, int64_t axis, Expr scale, Expr bias,
                    float epsilon) {
  return buildTrailingNorm<graph::LayerNormOp>(x, axis, scale, bias, epsilon);
}

Expr buildRmsNorm(Expr x, int64_t axis, Expr scale, float epsilon) {
  return buildTrailingNorm<graph::RmsNormOp>(x, axis, scale, x.wrap(nullptr),
                                             epsilon);
}

Expr buildLpNormalization(Expr x, int64_t axis, int64_t p) {
  auto orOne = [](Expr divisor) {
    return select(isEqual(divisor, 0), divisor.scalar(1), divisor);
  };
  // The norm itself may overflow or vanish.
  Expr scaled = x / orOne(buildMaximum(buildAbs(x), axis));
  return scaled / orOne(buildLpNorm(scaled, axis, p));
}

/// `x` as [batch, parts, rest], where `parts` divides the channels.
static Expr splitChannels(Expr x, int64_t parts) {
  if (!x)
    return x;
  Extent size = x.getExtents().drop_front().getProduct();
  return x.reshape(
      {x.getExtents()[0], parts, parts == 0 ? 0 : floorDiv(size, parts)});
}

Expr buildGroupNorm(Expr x, int64_t groups, Expr scale, Expr bias,
                    int64_t parameterCount, float epsilon) {
  int64_t channels =
      expectConstant(x.getExtents()[1], x.getBuilder().getLoc()).value_or(0);
  if (groups < 1 || channels < 1 || channels % groups != 0)
    return x.fail("cannot divide " + Twine(channels) + " channel(s) into " +
                  Twine(groups) + " group(s)");
  for (Expr parameter : {scale, bias})
    if (parameter.getShape() != ArrayRef(parameterCount))
      return x.fail("expected a scale and a bias of shape " +
                    formatShape(parameterCount) + ", found " +
                    formatShape(parameter.getShape()));

  // Instance normalization needs no reshape, which would pin the layout.
  if (groups == channels && x.getRank() > 2) {
    auto axes = llvm::to_vector(llvm::seq<int64_t>(2, x.getRank()));
    Shape column(x.getRank() - 1, 1);
    column.front() = channels;
    Expr scaled = standardize(x, axes, epsilon) * scale.reshape(column);
    return scaled + bias.reshape(column);
  }
  Expr normalized = standardize(splitChannels(x, groups), 2, epsilon);
  Expr scaled = splitChannels(normalized, parameterCount) *
                scale.reshape({parameterCount, 1});
  return (scaled + bias.reshape({parameterCount, 1})).reshape(x.getExtents());
}

Expr buildLocalResponseNorm(Expr x, int64_t size, float alpha, float beta,
                            float bias) {
  if (size < 1 || size > INT32_MAX)
    return x.fail("expected a size from 1 to " + Twine(INT32_MAX) + ", found " +
                  Twine(size));
  // As an image whose rows are the channels, for a pool to slide down.
  Extents shape = x.getExtents();
  Expr squares = (x * x).reshape(
      {shape[0], shape[1], 1, shape.drop_front(2).getProduct()});
  Shape ones = {1, 1};
  graph::Builder &builder = x.getBuilder();
  Expr mean = x.wrap(builder.toChannelsLast(buildAveragePool(
      builder, builder.toChannelsFirst(squares),
      {{size, 1}, ones, ones, {(size - 1) / 2, 0}, {size / 2, 0}},
      /*countPads=*/true)));
  return x / buildPow(mean.reshape(shape) * alpha + bias, beta);
}

Value buildBatchNorm(graph::Builder &builder, Value input,
                     const BatchNormParameters &parameters, float epsilon) {
  ArrayRef<int64_t> shape = graph::getShape(input);
  Extent channels = shape.size() > 1 ? getExtents(input)[1] : 1;
  auto [scale, bias, mean, variance] = parameters;

  // A 16-bit float would lose epsilon.
  Type type = graph::getElementType(input);
  Type wideType = type.isF64() ? type : builder.getOpBuilder().getF32Type();
  for (Value *parameter : {&scale, &bias, &mean, &variance}) {
    if (getExtents(*parameter) != Extents(channels)) {
      emitError(builder.getLoc())
          << "expected parameters of shape [" << channels.str() << "], found "
          << graph::formatShape(graph::getShape(*parameter));
      return nullptr;
    }
    *parameter = builder.convert<graph::CastOp>(*parameter, wideType);
  }
  Value deviation = buildSqrt(Expr(builder, variance) + epsilon);
  Value factor = builder.binary<graph::DivOp>(scale, deviation);
  Value offset = builder.binary<graph::SubOp>(
      bias, builder.binary<graph::MulOp>(mean, factor));

  auto alongChannels = [&](Value values) {
    Extents perChannel(shape.size(), 1);
    if (shape.size() > 1)
      perChannel[1] = channels;
    return builder.reshape(builder.convert<graph::CastOp>(values, type),
                           perChannel);
  };
  Value scaled = builder.binary<graph::MulOp>(input, alongChannels(factor));
  return builder.binary<graph::AddOp>(scaled, alongChannels(offset));
}

} // namespace mlir::precast
