#include "compiler/import/decompose/Resampling.h"

#include "compiler/import/decompose/Coordinates.h"
#include "compiler/import/decompose/VaryingResize.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>

namespace mlir::precast {

using graph::getShape;
using graph::Shape;

/// A filter with more taps becomes a reduction, and not a chain of sums.
static constexpr int64_t kMaxUnrolledTaps = 4;

namespace {

/// Resizes one axis. If its extent varies, the tables are for the greatest, and
/// a run reads only their start.
class AxisResizer {
public:
  AxisResizer(graph::Builder &builder, const ResizeOptions &options,
              const ResizedAxis &target, const Extent &extent)
      : builder(builder), options(options), target(target), extent(extent),
        length(extent.getMax()), count(target.extent.getMax()) {}

  bool changesNothing() const {
    return target.extent == extent && target.scale.value_or(1) == 1 &&
           target.regionStart == 0 && target.regionEnd == 1 &&
           (options.alignment != Alignment::HalfPixelUnshifted || length == 0);
  }
  Value resize(Value input, int64_t axis) const;
  Value fillOutside(Value input, int64_t axis) const;

private:
  double getScale() const {
    return target.scale.value_or(double(count) / double(length));
  }
  double locate(int64_t position) const;
  int64_t findNearest(int64_t position) const;
  double weigh(double distance) const;
  Value interpolate(Value input, int64_t axis) const;
  bool hasCommonTables() const;
  Value shorten(Value table, int64_t axis) const;
  Value pick(Value input, int64_t axis, Value sources) const;

  graph::Builder &builder;
  const ResizeOptions &options;
  ResizedAxis target;
  Extent extent;
  /// The bounds of the input and of the result.
  int64_t length, count;
};

} // namespace

double AxisResizer::locate(int64_t position) const {
  return locateSource<double>(position, length, count, target,
                              options.alignment);
}

int64_t AxisResizer::findNearest(int64_t position) const {
  double at = locate(position);
  // A scale of 0.6 is stored as a little more, and 3 over it must still be 5.
  if (double tie = std::round(2 * at) / 2;
      target.scale && std::abs(at - tie) <= 0x1p-24 * (std::abs(at) + 0.5))
    at = tie;
  switch (options.rounding) {
  case Rounding::HalfDown:
    at = std::ceil(at - 0.5);
    break;
  case Rounding::HalfUp:
    at = std::floor(at + 0.5);
    break;
  case Rounding::Down:
    at = std::floor(at);
    break;
  case Rounding::Up:
    at = std::ceil(at);
    break;
  case Rounding::DownIfGrowing:
    at = getScale() < 1 ? std::ceil(at) : std::floor(at);
    break;
  }
  return int64_t(std::clamp(at, 0.0, double(length - 1)));
}

double AxisResizer::weigh(double distance) const {
  return distance < getReach(options) ? weighTap(distance, options) : 0;
}

/// Whether the sources and weights of a position are the same at every extent,
/// but for where the input ends.
bool AxisResizer::hasCommonTables() const {
  int64_t factor = length > 0 ? count / length : 0;
  return factor > 1 && target.extent == extent * factor &&
         getScale() == double(factor) && !options.excludeOutside &&
         !llvm::is_contained({Alignment::Corners, Alignment::Region},
                             options.alignment);
}

Value AxisResizer::shorten(Value table, int64_t axis) const {
  return sliceAlong(builder, table, axis, 0, target.extent);
}

/// The last axis of `sources` has the positions of the result.
Value AxisResizer::pick(Value input, int64_t axis, Value sources) const {
  if (extent.varies())
    sources = builder.binary<graph::MinOp>(
        shorten(sources, int64_t(getShape(sources).size()) - 1),
        buildIndex(builder, extent - 1));
  return gatherAlong(builder, input, axis, sources);
}

Value AxisResizer::interpolate(Value input, int64_t axis) const {
  double squeeze = options.antialias ? std::min(getScale(), 1.0) : 1;
  double radius = options.interpolation == Interpolation::Linear ? 1 : 2;
  auto reach =
      int64_t(std::min(std::ceil(radius / squeeze), double(INT32_MAX)));
  int64_t taps = 2 * reach;
  if (failed(verifyTableShape({taps, count}, builder.getLoc())))
    return nullptr;

  SmallVector<int64_t> sources(taps * count);
  SmallVector<double> weights(taps * count);
  for (int64_t position = 0; position < count; ++position) {
    // What lies further out is overwritten, and must only stay an integer.
    double at = std::clamp(locate(position), -1.0, double(length));
    int64_t first = int64_t(std::floor(at)) - reach + 1;
    double total = 0;
    for (int64_t tap = 0; tap < taps; ++tap) {
      int64_t wanted = first + tap, entry = tap * count + position;
      sources[entry] = std::clamp<int64_t>(wanted, 0, length - 1);
      if (sources[entry] == wanted || !options.excludeOutside)
        weights[entry] = weigh(std::abs(double(wanted) - at) * squeeze);
      total += weights[entry];
    }
    for (int64_t tap = 0; tap < taps && total != 0; ++tap)
      weights[tap * count + position] /= total;
  }

  Extents shape = getExtents(input);
  Shape tableShape{taps, count};
  tableShape.append(shape.size() - axis - 1, 1);
  Value table = builder.reshape(
      buildTable(builder, weights, taps * count, graph::getElementType(input)),
      tableShape);
  table = shorten(table, 1);
  if (taps > kMaxUnrolledTaps) {
    Value terms = pick(input, axis, builder.indices(sources, {taps, count}));
    shape[axis] = target.extent;
    return builder.reshape(builder.create<graph::ReduceOp>(
                               builder.binary<graph::MulOp>(terms, table),
                               graph::Combiner::Add, ArrayRef(axis)),
                           shape);
  }
  auto buildTerm = [&](int64_t tap) {
    return builder.binary<graph::MulOp>(
        pick(input, axis,
             builder.indices(ArrayRef(sources).slice(tap * count, count),
                             count)),
        takeAlong(builder, table, 0, tap));
  };
  Value sum = buildTerm(0);
  for (int64_t tap = 1; sum && tap < taps; ++tap)
    sum = builder.binary<graph::AddOp>(sum, buildTerm(tap));
  return sum;
}

Value AxisResizer::resize(Value input, int64_t axis) const {
  if (!input || changesNothing())
    return input;
  if (target.extent == 0)
    return sliceAlong(builder, input, axis, 0, 0);
  if (length == 0) {
    emitError(builder.getLoc()) << "cannot resize an axis with no elements";
    return nullptr;
  }
  if ((extent.varies() || target.extent.varies()) && !hasCommonTables())
    return buildVaryingResize({builder, input}, axis, target, options);
  if (failed(verifyTableShape(count, builder.getLoc())))
    return nullptr;
  if (options.interpolation != Interpolation::Nearest)
    return interpolate(input, axis);
  auto sources = llvm::map_to_vector(llvm::seq(count), [&](int64_t position) {
    return findNearest(position);
  });
  return pick(input, axis, builder.indices(sources, count));
}

Value AxisResizer::fillOutside(Value input, int64_t axis) const {
  if (!input || options.alignment != Alignment::Region || changesNothing())
    return input;
  SmallVector<double> isOutside;
  for (int64_t position : llvm::seq(count)) {
    auto at = float(locate(position));
    isOutside.push_back(at < 0 || at > float(length - 1));
  }
  if (!llvm::is_contained(isOutside, 1))
    return input;
  Shape shape(getShape(input).size() - axis, 1);
  shape.front() = count;
  return builder.select(
      buildTable(builder, isOutside, shape, builder.getOpBuilder().getI1Type()),
      buildFilled(builder, options.outsideValue, /*shape=*/{},
                  graph::getElementType(input)),
      input);
}

FailureOr<Extent> scaleExtent(const Extent &extent, double scale,
                              function_ref<int64_t(int64_t)> scaleOne,
                              Location loc) {
  constexpr int64_t kMaxDenominator = 64, kMaxChecked = 1 << 20;
  if (!extent.varies())
    return Extent(scaleOne(extent.getMax()));
  int64_t least = std::max<int64_t>(extent.getMin(), 0);
  for (int64_t denominator = 1; denominator <= kMaxDenominator; ++denominator) {
    int64_t numerator = std::llround(scale * double(denominator));
    if (double(numerator) == scale * double(denominator) &&
        llvm::isPowerOf2_64(denominator))
      return floorDiv(extent * numerator, denominator);
    if (extent.getMax() <= kMaxChecked &&
        llvm::all_of(llvm::seq_inclusive(least, extent.getMax()),
                     [&](int64_t each) {
                       return each * numerator / denominator == scaleOne(each);
                     }))
      return floorDiv(extent * numerator, denominator);
  }
  return emitError(loc) << "cannot scale an axis of " << extent.str() << " by "
                        << llvm::formatv("{0:F4}", scale).str()
                        << ", which is no simple fraction";
}

Value buildResize(graph::Builder &builder, Value input,
                  ArrayRef<ResizedAxis> axes, const ResizeOptions &options) {
  SmallVector<AxisResizer, 4> resizers;
  for (auto [target, length] : llvm::zip_equal(axes, getExtents(input)))
    resizers.emplace_back(builder, options, target, length);

  Type type = graph::getElementType(input);
  bool isRounded =
      isa<IntegerType>(type) && options.interpolation != Interpolation::Nearest;
  if (isRounded)
    input = builder.convert<graph::CastOp>(input,
                                           builder.getOpBuilder().getF64Type());

  // An image goes channels-last: gathers then copy whole pixels, and the
  // transposes of nearby convolutions cancel.
  int64_t rank = int64_t(axes.size());
  bool isImage =
      rank > 2 && resizers[0].changesNothing() && resizers[1].changesNothing();
  if (isImage)
    input = builder.toChannelsLast(input);
  int64_t first = isImage ? 2 : 0, shift = isImage ? 1 : 0;
  for (int64_t axis = rank - 1; axis >= first; --axis)
    input = resizers[axis].resize(input, axis - shift);
  for (int64_t axis = first; axis < rank; ++axis)
    input = resizers[axis].fillOutside(input, axis - shift);
  if (isImage)
    input = builder.toChannelsFirst(input);

  if (isRounded)
    input = builder.create<graph::MathOp>(input, graph::MathFunction::Round);
  return builder.convert<graph::CastOp>(input, type);
}

} // namespace mlir::precast
