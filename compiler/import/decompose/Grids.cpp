#include "compiler/import/decompose/Grids.h"

#include "compiler/import/decompose/Axes.h"
#include "compiler/import/decompose/Einsum.h"

namespace mlir::precast {

using graph::formatShape;
using graph::getShape;
using graph::MathFunction;
using graph::Shape;

/// Each axis multiplies the number of taps by up to four.
static constexpr size_t kMaxAxes = 3;

namespace {
struct Tap {
  Expr position;
  Expr weight;
};
} // namespace

/// The whole positions around `at`, which may lie outside the input.
static SmallVector<Tap, 4> findTaps(Expr at, Interpolation interpolation) {
  if (interpolation == Interpolation::Nearest)
    return {{at.apply(MathFunction::Round), at.scalar(1)}};
  Expr below = at.apply(MathFunction::Floor);
  Expr past = at - below, left = 1 - past;
  if (interpolation == Interpolation::Linear)
    return {{below, left}, {below + 1, past}};
  // Keys' cubic, at the distances of the four neighbours.
  constexpr double kSlope = -0.75;
  auto inner = [](Expr distance, Expr rest) {
    return rest * (1 + distance - (kSlope + 2) * distance * distance);
  };
  return {{below - 1, kSlope * past * left * left},
          {below, inner(past, left)},
          {below + 1, inner(left, past)},
          {below + 2, kSlope * left * past * past}};
}

/// Brings a tap into an axis of `extent`, as an i64.
static Tap moveInside(Tap tap, int64_t extent, const GridOptions &options) {
  auto [position, weight] = tap;
  auto last = double(extent - 1);
  if (options.padding == GridPadding::Zeros)
    weight =
        select((position >= 0) & (position <= last), weight, weight.scalar(0));
  if (options.padding == GridPadding::Reflection && extent > 1) {
    // The mirrors stand on the end elements, or half an element beyond them.
    double margin = options.alignsCorners ? 0 : 0.5, span = last + 2 * margin;
    Expr phase = (position + margin)
                     .apply(MathFunction::Abs)
                     .combine<graph::RemOp>(position.scalar(2 * span));
    position = span - margin - (phase - span).apply(MathFunction::Abs);
  }
  position = position.toI64();
  return {position.combine<graph::MaxOp>(position.integer(0))
              .combine<graph::MinOp>(position.integer(extent - 1)),
          weight};
}

/// The taps of every point, with positions in the flattened batch of images.
static SmallVector<Tap> locatePoints(ArrayRef<Expr> coordinates,
                                     ArrayRef<int64_t> extents,
                                     const GridOptions &options) {
  Expr first = coordinates.front();
  SmallVector<Tap> taps{
      {first.wrap(buildPositions(first.getBuilder(), first.getShape()[0], 1)),
       first.scalar(1)}};
  for (auto [at, extent] : llvm::zip_equal(coordinates, extents)) {
    SmallVector<Tap> outer = std::exchange(taps, {});
    for (Tap own : findTaps(at, options.interpolation)) {
      own = moveInside(own, extent, options);
      for (Tap other : outer)
        taps.push_back({other.position * double(extent) + own.position,
                        other.weight * own.weight});
    }
  }
  return taps;
}

Expr buildSamples(Expr input, ArrayRef<Expr> coordinates,
                  const GridOptions &options) {
  if (!input || !llvm::all_of(coordinates, [](Expr at) { return bool(at); }))
    return input.wrap(nullptr);
  graph::Builder &builder = input.getBuilder();
  ArrayRef<int64_t> shape = input.getShape(), extents = shape.drop_front(2);
  int64_t batch = shape[0], count = coordinates.front().getShape()[1];
  Expr pixels =
      input.wrap(builder.toChannelsLast(input))
          .reshape({batch * ShapedType::getNumElements(extents), shape[1]});

  std::optional<Expr> sum;
  for (auto [position, weight] : locatePoints(coordinates, extents, options)) {
    Expr taken = pixels.wrap(gatherAlong(builder, pixels, 0, Value(position)));
    Expr factor = weight.broadcast({batch, count}).reshape({batch, count, 1});
    Expr term = options.interpolation == Interpolation::Nearest
                    ? select(factor > 0, taken, taken.scalar(0))
                    : taken * factor.castTo(input.getType());
    // A tap outside has no weight, but reads an edge that may not be finite.
    if (options.interpolation != Interpolation::Nearest &&
        options.padding == GridPadding::Zeros)
      term = select(isEqual(factor, 0), term.scalar(0), term);
    sum = sum ? *sum + term : term;
  }
  return *sum;
}

Value buildGridSample(graph::Builder &builder, Value input, Value grid,
                      const GridOptions &options) {
  ArrayRef<int64_t> shape = getShape(input), own = getShape(grid);
  if (shape.size() < 3 || shape.size() > kMaxAxes + 2 ||
      own.size() != shape.size() || own.front() != shape.front() ||
      own.back() != int64_t(shape.size()) - 2 ||
      llvm::is_contained(shape.drop_front(2), 0)) {
    emitError(builder.getLoc()) << "cannot sample " << formatShape(shape)
                                << " with a grid of " << formatShape(own);
    return nullptr;
  }
  if (!isa<FloatType>(graph::getElementType(grid))) {
    emitError(builder.getLoc()) << "expected a grid of floats";
    return nullptr;
  }
  // Integers are interpolated as reals, and truncated.
  Expr image(builder, input);
  if (!image.isFloat() && options.interpolation != Interpolation::Nearest)
    image = image.toF64();
  int64_t count = ShapedType::getNumElements(own.drop_front().drop_back());
  Expr points(builder, builder.reshape(grid, {shape[0], count, own.back()}));
  SmallVector<Expr, kMaxAxes> coordinates;
  for (auto [axis, extent] : llvm::enumerate(shape.drop_front(2))) {
    Expr given = points.wrap(
        takeAlong(builder, points, 2, own.back() - 1 - int64_t(axis)));
    auto length = double(extent);
    coordinates.push_back(options.alignsCorners
                              ? (given + 1) * ((length - 1) / 2)
                              : (given + 1) * (length / 2) - 0.5);
  }
  Shape result(own);
  result.back() = shape[1];
  return builder.toChannelsFirst(buildSamples(image, coordinates, options)
                                     .reshape(result)
                                     .castTo(graph::getElementType(input)));
}

Value buildAffineGrid(graph::Builder &builder, Value matrices,
                      ArrayRef<int64_t> extents, bool alignsCorners) {
  if (!matrices || failed(expectRank(matrices, 3, "theta", builder.getLoc())))
    return nullptr;
  Shape shape(extents);
  auto axes = int64_t(extents.size());
  shape.push_back(axes + 1);
  if (failed(verifyTableShape(shape, builder.getLoc())))
    return nullptr;

  int64_t count = ShapedType::getNumElements(extents);
  SmallVector<double> points;
  for (int64_t point = 0; point < count; ++point) {
    int64_t rest = point;
    for (int64_t extent : llvm::reverse(extents)) {
      auto at = double(rest % extent), length = double(extent);
      points.push_back(alignsCorners ? 2 * at / std::max(length - 1, 1.0) - 1
                                     : (2 * at + 1) / length - 1);
      rest /= extent;
    }
    points.push_back(1);
  }
  Value table = buildTable(builder, points, {count, axes + 1},
                           graph::getElementType(matrices));
  shape.back() = axes;
  shape.insert(shape.begin(), getShape(matrices)[0]);
  return builder.reshape(buildEinsum(builder, "pk,nak->npa", {table, matrices}),
                         shape);
}

} // namespace mlir::precast
