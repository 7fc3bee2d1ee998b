#include "compiler/import/decompose/VaryingResize.h"

#include "compiler/import/decompose/Functions.h"

namespace mlir::precast {

using graph::MathFunction;

/// Where the positions `at` of `to` lie among `from`. All are f64.
static Expr locate(Expr at, Expr from, Expr to, const ResizedAxis &target,
                   Alignment alignment) {
  auto unscale = [&](Expr value) {
    return target.scale ? value / *target.scale : value * from / to;
  };
  Expr centered = unscale(at + 0.5) - 0.5;
  switch (alignment) {
  case Alignment::HalfPixel:
    return centered;
  case Alignment::HalfPixelSymmetric:
    return centered + (from - unscale(to)) / 2;
  case Alignment::HalfPixelOrFirst:
    return select(to > 1, centered, at);
  case Alignment::HalfPixelUnshifted:
    return unscale(at + 0.5);
  case Alignment::Origin:
    return unscale(at);
  case Alignment::Corners:
    return select(to > 1, at * (from - 1) / (to - 1), at);
  case Alignment::Region:
    return at.fail("cannot crop and resize an axis that varies");
  }
  llvm_unreachable("unknown alignment");
}

static Expr roundToSource(Expr at, Expr shrinks, const ResizedAxis &target,
                          Rounding rounding) {
  // A scale of 0.6 is stored as a little more, and 3 over it must still be 5.
  if (Expr tie = (2 * at).apply(MathFunction::Round) / 2; target.scale)
    at = select(buildAbs(at - tie) <= 0x1p-24 * (buildAbs(at) + 0.5), tie, at);
  switch (rounding) {
  case Rounding::HalfDown:
    return (at - 0.5).apply(MathFunction::Ceil);
  case Rounding::HalfUp:
    return (at + 0.5).apply(MathFunction::Floor);
  case Rounding::Down:
    return at.apply(MathFunction::Floor);
  case Rounding::Up:
    return at.apply(MathFunction::Ceil);
  case Rounding::DownIfGrowing:
    return select(shrinks, at.apply(MathFunction::Ceil),
                  at.apply(MathFunction::Floor));
  }
  llvm_unreachable("unknown rounding");
}

/// `distance` is within the filter's reach.
static Expr weigh(Expr distance, const ResizeOptions &options) {
  if (options.interpolation == Interpolation::Linear)
    return 1 - distance;
  double slope = options.cubicCoefficient;
  return (distance - 1) *
         select(distance <= 1, (slope + 2) * distance * distance - distance - 1,
                slope * (distance - 2) * (distance - 2));
}

Expr buildVaryingResize(Expr input, int64_t axis, const ResizedAxis &target,
                        const ResizeOptions &options) {
  graph::Builder &builder = input.getBuilder();
  if (options.antialias && options.interpolation != Interpolation::Nearest)
    return input.fail("cannot antialias an axis that varies, unless it grows "
                      "by a whole factor");
  Expr from = input.wrap(buildIndex(builder, input.getExtents()[axis])).toF64();
  Expr to = input.wrap(buildIndex(builder, target.extent)).toF64();
  Expr at = locate(input.wrap(buildPositions(builder, target.extent)).toF64(),
                   from, to, target, options.alignment);
  if (!at)
    return at;
  auto clamp = [&](Expr source) {
    return source.combine<graph::MaxOp>(source.scalar(0))
        .combine<graph::MinOp>(from - 1);
  };
  auto pick = [&](Expr source) {
    return input.wrap(
        gatherAlong(builder, input, axis, Value(clamp(source).toI64())));
  };
  if (options.interpolation == Interpolation::Nearest)
    return pick(roundToSource(at, to < from, target, options.rounding));

  int64_t reach = options.interpolation == Interpolation::Linear ? 1 : 2;
  SmallVector<std::pair<Expr, Expr>> taps;
  Expr total = at.scalar(0);
  for (int64_t tap = 1 - reach; tap <= reach; ++tap) {
    Expr source = at.apply(MathFunction::Floor) + double(tap);
    Expr weight = weigh(buildAbs(source - at), options);
    if (options.excludeOutside)
      weight = select(isEqual(clamp(source), source), weight, at.scalar(0));
    taps.emplace_back(source, weight);
    total = total + weight;
  }
  Extents column(input.getRank() - axis, 1);
  column.front() = target.extent;
  std::optional<Expr> sum;
  for (auto [source, weight] : taps) {
    Expr term =
        pick(source) * (weight / total).castTo(input.getType()).reshape(column);
    sum = sum ? *sum + term : term;
  }
  return *sum;
}

} // namespace mlir::precast
