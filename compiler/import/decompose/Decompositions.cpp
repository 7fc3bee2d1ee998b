#include "compiler/import/decompose/Decompositions.h"

#include "compiler/import/decompose/Functions.h"
#include "compiler/import/decompose/GatheredWindows.h"

namespace mlir::precast {

using graph::formatShape;
using graph::getShape;
using graph::Shape;

FailureOr<int64_t> normalizeAxis(int64_t axis, int64_t rank, Location loc) {
  if (axis < -rank || axis >= rank)
    return emitError(loc) << "there is no axis " << axis
                          << " in a tensor of rank " << rank;
  return axis < 0 ? axis + rank : axis;
}

FailureOr<Shape> normalizeAxes(ArrayRef<int64_t> axes, int64_t rank,
                               Location loc) {
  Shape result;
  for (int64_t axis : axes) {
    FailureOr<int64_t> index = normalizeAxis(axis, rank, loc);
    if (failed(index))
      return failure();
    if (llvm::is_contained(result, *index))
      return emitError(loc) << "the axes " << formatShape(axes) << " name axis "
                            << *index << " twice";
    result.push_back(*index);
  }
  return result;
}

std::optional<Extents> completeShape(Extents shape, Extents whole) {
  Extent *open = llvm::find(shape, -1), known = 1;
  if (open == shape.end())
    return shape;
  for (const Extent &extent : shape) {
    if (&extent == open)
      continue;
    if (extent.getMax() < 1)
      return std::nullopt;
    // Dividing by an extent that may be 0 would lose what it multiplies.
    if (Extent *same = llvm::find(whole, extent); same != whole.end())
      *same = 1;
    else
      known = known * extent;
  }
  *open = floorDiv(whole.getProduct(), known);
  return shape;
}

static Value dropUnitAxes(graph::Builder &builder, Value input,
                          ArrayRef<int64_t> axes) {
  if (!input || axes.empty())
    return input;
  Extents shape;
  for (auto [axis, extent] : llvm::enumerate(getExtents(input)))
    if (!llvm::is_contained(axes, static_cast<int64_t>(axis)))
      shape.push_back(extent);
  return builder.reshape(input, shape);
}

Value buildScalar(graph::Builder &builder, float value, Type elementType) {
  return builder.convert<graph::CastOp>(builder.constant(value, /*shape=*/{}),
                                        elementType);
}

Value buildAffine(graph::Builder &builder, Value lhs, Value rhs, Value bias) {
  if (!lhs || !rhs)
    return nullptr;
  if (!bias || graph::getElementType(lhs).isF32())
    return builder.create<graph::MatMulOp>(lhs, rhs, bias);
  return builder.binary<graph::AddOp>(
      builder.create<graph::MatMulOp>(lhs, rhs, /*bias=*/Value()), bias);
}

Value buildMatMul(graph::Builder &builder, Value lhs, Value rhs) {
  return multiplyAsMatrices(builder, lhs, rhs, [&](Value left, Value right) {
    return buildAffine(builder, left, right, /*bias=*/nullptr);
  });
}

Value multiplyAsMatrices(graph::Builder &builder, Value lhs, Value rhs,
                         function_ref<Value(Value, Value)> multiply) {
  int64_t lhsRank = getShape(lhs).size();
  int64_t rhsRank = getShape(rhs).size();
  if (lhsRank == 0 || rhsRank == 0) {
    emitError(builder.getLoc())
        << "cannot multiply " << formatShape(getShape(lhs)) << " by "
        << formatShape(getShape(rhs));
    return nullptr;
  }

  // A vector is a row on the left and a column on the right.
  int64_t rank = std::max<int64_t>({lhsRank, rhsRank, 2});
  Shape addedAxes;
  if (lhsRank == 1)
    addedAxes.push_back(rank - 2);
  if (rhsRank == 1) {
    addedAxes.push_back(rank - 1);
    rhs = addAxis(builder, rhs, 1);
  }
  lhs = builder.expandToRank(lhs, rank);
  rhs = builder.expandToRank(rhs, rank);
  if (!lhs || !rhs)
    return nullptr;
  return dropUnitAxes(builder, multiply(lhs, rhs), addedAxes);
}

Value buildBatchNorm(graph::Builder &builder, Value input,
                     const BatchNormParameters &parameters, float epsilon) {
  ArrayRef<int64_t> shape = getShape(input);
  Extent channels = shape.size() > 1 ? getExtents(input)[1] : 1;
  auto [scale, bias, mean, variance] = parameters;

  // A 16-bit float would lose epsilon.
  Type type = graph::getElementType(input);
  Type wideType = type.isF64() ? type : builder.getOpBuilder().getF32Type();
  for (Value *parameter : {&scale, &bias, &mean, &variance}) {
    if (getExtents(*parameter) != Extents(channels)) {
      emitError(builder.getLoc())
          << "expected parameters of shape [" << channels.str() << "], found "
          << formatShape(getShape(*parameter));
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

/// Calls `build` on a channels-last input. Backends slide only over images, so
/// a line becomes an image of one row, and `window` changes to match.
static Value buildSpatial(graph::Builder &builder, Value input,
                          WindowOptions &window,
                          function_ref<Value(Value)> build) {
  input = builder.toChannelsLast(input);
  if (window.size.size() != 1)
    return builder.toChannelsFirst(build(input));

  for (Shape *list : {&window.size, &window.strides, &window.dilations})
    list->insert(list->begin(), 1);
  for (Shape *list : {&window.padsBefore, &window.padsAfter})
    list->insert(list->begin(), 0);
  Value image = build(addAxis(builder, input, 1));
  return builder.toChannelsFirst(dropUnitAxes(builder, image, {1}));
}

/// The tables that serve f64 are for one size. Otherwise the op refuses it.
static bool isF64(Value value) {
  return value && graph::getElementType(value).isF64() && !graph::varies(value);
}

Value toOutputsLast(graph::Builder &builder, Value filter) {
  auto order = llvm::to_vector(llvm::seq<int64_t>(2, getShape(filter).size()));
  order.append({1, 0});
  return builder.transpose(filter, order);
}

Value buildConv(graph::Builder &builder, Value input, Value filter, Value bias,
                WindowOptions window, int64_t groups) {
  if (isF64(input))
    return buildGatheredConv({builder, input}, filter, bias, window, groups);
  filter = toOutputsLast(builder, filter);
  return buildSpatial(builder, input, window, [&](Value image) {
    filter = builder.expandToRank(filter, window.size.size() + 2);
    return builder.create<graph::ConvOp>(image, filter, bias, window.strides,
                                         window.dilations, window.padsBefore,
                                         window.padsAfter, groups);
  });
}

Value buildMaxPool(graph::Builder &builder, Value input, WindowOptions window) {
  if (isF64(input))
    return buildGatheredMaxPool({builder, input}, window);
  return buildSpatial(builder, input, window, [&](Value image) {
    return builder.create<graph::MaxPoolOp>(image, window.size, window.strides,
                                            window.dilations, window.padsBefore,
                                            window.padsAfter, window.ceilMode);
  });
}

Value buildAveragePool(graph::Builder &builder, Value input,
                       WindowOptions window, bool countPads) {
  if (isF64(input))
    return buildGatheredAveragePool({builder, input}, window, countPads);
  return buildSpatial(builder, input, window, [&](Value image) {
    return builder.create<graph::AvgPoolOp>(
        image, window.size, window.strides, window.dilations, window.padsBefore,
        window.padsAfter, window.ceilMode, countPads);
  });
}

} // namespace mlir::precast
