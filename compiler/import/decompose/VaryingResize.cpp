#include "compiler/import/decompose/VaryingResize.h"

#include "compiler/import/decompose/Coordinates.h"
#include "compiler/import/decompose/Functions.h"

namespace mlir::precast {

using graph::MathFunction;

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

Expr buildVaryingResize(Expr input, int64_t axis, const ResizedAxis &target,
                        const ResizeOptions &options) {
  graph::Builder &builder = input.getBuilder();
  if (options.antialias && options.interpolation != Interpolation::Nearest)
    return input.fail("cannot antialias an axis that varies, unless it grows "
                      "by a whole factor");
  if (options.alignment == Alignment::Region)
    return input.fail("cannot crop and resize an axis that varies");
  Expr from = input.wrap(buildIndex(builder, input.getExtents()[axis])).toF64();
  Expr to = input.wrap(buildIndex(builder, target.extent)).toF64();
  Expr at =
      locateSource(input.wrap(buildPositions(builder, target.extent)).toF64(),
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

  int64_t reach = getReach(options);
  SmallVector<std::pair<Expr, Expr>> taps;
  Expr total = at.scalar(0);
  for (int64_t tap = 1 - reach; tap <= reach; ++tap) {
    Expr source = at.apply(MathFunction::Floor) + double(tap);
    Expr weight = weighTap(buildAbs(source - at), options);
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
