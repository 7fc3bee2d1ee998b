// Where a resized axis takes its values. Each formula serves doubles when
// compiling, and f64 Exprs when the extents vary.

#ifndef PRECAST_COMPILER_IMPORT_DECOMPOSE_COORDINATES_H
#define PRECAST_COMPILER_IMPORT_DECOMPOSE_COORDINATES_H

#include "compiler/import/decompose/Resampling.h"

namespace mlir::precast {

inline double select(bool condition, double ifTrue, double ifFalse) {
  return condition ? ifTrue : ifFalse;
}

/// Where the position `at` of `to` lies among `from`.
template <typename Real>
Real locateSource(Real at, Real from, Real to, const ResizedAxis &target,
                  Alignment alignment) {
  // Multiplying first keeps a whole quotient exact.
  auto unscale = [&](Real value) {
    return target.scale ? value / *target.scale : value * from / to;
  };
  Real centered = unscale(at + 0.5) - 0.5;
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
    Real span = (target.regionEnd - target.regionStart) * (from - 1);
    return target.regionStart * (from - 1) +
           select(to > 1, at * span / (to - 1), span / 2);
  }
  llvm_unreachable("unknown alignment");
}

/// For a `distance` within the filter's reach.
template <typename Real>
Real weighTap(Real distance, const ResizeOptions &options) {
  if (options.interpolation == Interpolation::Linear)
    return 1 - distance;
  // Keys' cubic, factored by its roots at 1 and 2.
  double slope = options.cubicCoefficient;
  return (distance - 1) *
         select(distance <= 1, (slope + 2) * distance * distance - distance - 1,
                slope * (distance - 2) * (distance - 2));
}

inline int64_t getReach(const ResizeOptions &options) {
  return options.interpolation == Interpolation::Linear ? 1 : 2;
}

} // namespace mlir::precast

#endif // PRECAST_COMPILER_IMPORT_DECOMPOSE_COORDINATES_H
