// Resizing, as gathers along one axis at a time. The indices and weights are
// constant unless an extent varies.

#ifndef PRECAST_COMPILER_IMPORT_DECOMPOSE_RESAMPLING_H
#define PRECAST_COMPILER_IMPORT_DECOMPOSE_RESAMPLING_H

#include "compiler/import/decompose/Axes.h"

namespace mlir::precast {

enum class Interpolation : uint8_t { Nearest, Linear, Cubic };

/// Where in the input a position of the output lies.
enum class Alignment : uint8_t {
  /// The centers of pixels correspond.
  HalfPixel,
  /// The same, but what a fractional length loses is shared by both ends.
  HalfPixelSymmetric,
  /// The same, but a lone output lies on the first input.
  HalfPixelOrFirst,
  /// The output's centers map to the input's leading edges.
  HalfPixelUnshifted,
  /// The first positions correspond.
  Origin,
  /// The first and the last positions correspond.
  Corners,
  /// The output spans the axis's region, and may reach outside the input.
  Region,
};

/// How `Interpolation::Nearest` rounds.
enum class Rounding : uint8_t { HalfDown, HalfUp, Down, Up, DownIfGrowing };

struct ResizedAxis {
  Extent extent;
  /// Positive. Without it, the ratio of the extents.
  std::optional<double> scale = std::nullopt;
  /// As fractions of the input.
  double regionStart = 0;
  double regionEnd = 1;
};

struct ResizeOptions {
  Interpolation interpolation = Interpolation::Nearest;
  Alignment alignment = Alignment::Origin;
  Rounding rounding = Rounding::Down;
  double cubicCoefficient = -0.75;
  /// Stretches the filter when shrinking.
  bool antialias = false;
  /// Drops the taps beyond the input, which otherwise repeat its edge.
  bool excludeOutside = false;
  /// The result where a region lies outside the input.
  double outsideValue = 0;
};

/// `extent` times `scale`, where `scaleOne` says how the model's framework
/// rounds that down. It fails unless a formula gives the same at each of its
/// values.
FailureOr<Extent> scaleExtent(const Extent &extent, double scale,
                              function_ref<int64_t(int64_t)> scaleOne,
                              Location loc);

/// `axes` has an entry for each axis of the input.
Value buildResize(graph::Builder &builder, Value input,
                  ArrayRef<ResizedAxis> axes, const ResizeOptions &options);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_IMPORT_DECOMPOSE_RESAMPLING_H
