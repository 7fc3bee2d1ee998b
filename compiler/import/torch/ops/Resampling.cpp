// Resizing, and sampling by a grid.

#include "compiler/import/decompose/Resampling.h"
#include "compiler/import/decompose/Grids.h"
#include "compiler/import/torch/Converter.h"

namespace mlir::precast::torch {

using graph::Shape;

/// The overloads that take a size may have a scale beside it.
static SmallVector<double> getScales(Node &node, size_t axes) {
  SmallVector<double> scales = node.getNumbers("scale_factors");
  for (StringRef name : {"scales", "scales_d", "scales_h", "scales_w"})
    if (node.has(name))
      scales.push_back(node.getNumber(name));
  if (!scales.empty() && scales.size() != axes)
    node.fail("expected a scale for each spatial axis, or for none");
  return scales;
}

static Value resize(Node &node, ResizeOptions options) {
  Expr x = node.get(node.has("input") ? "input" : "self");
  if (x.getRank() < 3)
    return node.fail("expected a batch axis, channels and spatial axes");
  Extents extents = x.getExtents().drop_front(2);
  Extents sizes = node.getSizes("output_size");
  SmallVector<double> scales = getScales(node, extents.size());
  if (node.hasFailed() ||
      (sizes.empty() ? scales.empty() : sizes.size() != extents.size()))
    return node.fail("expected a size or a scale for each spatial axis");
  bool alignsCorners = node.getInt("align_corners", 0);
  if (alignsCorners)
    options.alignment = Alignment::Corners;
  SmallVector<ResizedAxis> axes = {{x.getExtents()[0]}, {x.getExtents()[1]}};
  for (auto [axis, extent] : llvm::enumerate(extents)) {
    double size = sizes.empty() ? std::floor(extent.getMax() * scales[axis])
                                : sizes[axis].getMax();
    if (std::isnan(size) || size < 1 || size > graph::kMaxElements)
      return node.fail("the result would be empty or too large");
    FailureOr<Extent> scaled =
        !sizes.empty() ? sizes[axis]
                       : scaleExtent(
                             extent, scales[axis],
                             [factor = scales[axis]](int64_t each) {
                               return int64_t(double(each) * factor);
                             },
                             node.getLoc());
    if (failed(scaled))
      return nullptr;
    axes.push_back({*scaled});
    if (!scales.empty() && scales[axis] > 0 && !alignsCorners)
      axes.back().scale = scales[axis];
  }
  return buildResize(node.getBuilder(), x, axes, options);
}

template <Interpolation Kind, Alignment Where = Alignment::HalfPixel>
static Value convertUpsample(Node &node) {
  return resize(node, {Kind, Where});
}

/// The rounding of halves upwards undoes the half pixel that alignment takes
/// off.
static Value convertNearestExact(Node &node) {
  return resize(
      node, {Interpolation::Nearest, Alignment::HalfPixel, Rounding::HalfUp});
}

template <Interpolation Kind>
static Value convertAntialiased(Node &node) {
  if (node.getInt("align_corners", 0))
    return node.fail("antialiasing with align_corners is not supported");
  ResizeOptions options{Kind, Alignment::HalfPixel};
  options.cubicCoefficient = -0.5;
  options.antialias = true;
  options.excludeOutside = true;
  return resize(node, options);
}

static Value convertGridSample(Node &node) {
  static constexpr Interpolation kModes[] = {
      Interpolation::Linear, Interpolation::Nearest, Interpolation::Cubic};
  static constexpr GridPadding kPaddings[] = {
      GridPadding::Zeros, GridPadding::Border, GridPadding::Reflection};
  uint64_t mode = node.getInt("interpolation_mode"),
           padding = node.getInt("padding_mode");
  if (mode >= std::size(kModes) || padding >= std::size(kPaddings))
    return node.fail("its interpolation or its padding is unknown");
  return buildGridSample(
      node.getBuilder(), node.get("input"), node.get("grid"),
      {kModes[mode], kPaddings[padding], node.getInt("align_corners") != 0});
}

static Value convertAffineGrid(Node &node) {
  Shape size = node.getInts("size");
  if (size.size() < 4 || !graph::isValidShape(size))
    return node.fail("cannot make a grid for " + graph::formatShape(size));
  return buildAffineGrid(node.getBuilder(), node.get("theta"),
                         ArrayRef(size).drop_front(2),
                         node.getInt("align_corners"));
}

ArrayRef<Converter> getResamplingConverters() {
  constexpr StringLiteral upsample =
      "input self output_size align_corners scale_factors scales scales_d "
      "scales_h scales_w";
  static const Converter rows[] = {
      {"upsample_nearest1d upsample_nearest2d upsample_nearest3d", upsample,
       convertUpsample<Interpolation::Nearest, Alignment::Origin>},
      {"_upsample_nearest_exact1d _upsample_nearest_exact2d "
       "_upsample_nearest_exact3d",
       upsample, convertNearestExact},
      {"upsample_linear1d upsample_bilinear2d upsample_trilinear3d", upsample,
       convertUpsample<Interpolation::Linear>},
      {"upsample_bicubic2d", upsample, convertUpsample<Interpolation::Cubic>},
      {"_upsample_bilinear2d_aa", upsample,
       convertAntialiased<Interpolation::Linear>},
      {"_upsample_bicubic2d_aa", upsample,
       convertAntialiased<Interpolation::Cubic>},
      {"grid_sampler grid_sampler_2d grid_sampler_3d",
       "input grid interpolation_mode padding_mode align_corners",
       onStatic<convertGridSample>},
      {"affine_grid_generator", "theta size align_corners",
       onStatic<convertAffineGrid>},
  };
  return rows;
}

} // namespace mlir::precast::torch
