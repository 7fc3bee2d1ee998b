// Ops that sample a tensor between its elements.

#include "compiler/import/decompose/Resampling.h"
#include "compiler/import/decompose/Axes.h"
#include "compiler/import/onnx/Converter.h"
#include "compiler/import/onnx/Types.h"

#include <cmath>

namespace mlir::precast::onnx {

using graph::Shape;
using Kind = AttributeKind;

namespace {
enum class AspectPolicy : uint8_t { Stretch, NotLarger, NotSmaller };
using Targets = SmallVector<ResizedAxis, 4>;
} // namespace

static Targets keepExtents(Node &node) {
  return llvm::map_to_vector<4>(
      getExtents(node.getInput(0)),
      [](const Extent &extent) { return ResizedAxis{extent}; });
}

static Shape listAxes(const Targets &targets) {
  return llvm::to_vector<4>(llvm::seq(int64_t(targets.size())));
}

static LogicalResult verifyCount(Node &node, StringRef name, size_t found,
                                 size_t expected) {
  if (found == expected)
    return success();
  return node.emitError() << "expected " << expected << " value(s) as \""
                          << name << "\", found " << found;
}

static LogicalResult applyScales(Node &node, ArrayRef<int64_t> axes,
                                 ArrayRef<double> scales, Targets &targets) {
  if (failed(verifyCount(node, "scales", scales.size(), axes.size())))
    return failure();
  for (auto [axis, scale] : llvm::zip(axes, scales)) {
    ResizedAxis &target = targets[axis];
    // In float32, where 10 times 0.7 is 7 and not a little less.
    float extent = float(target.extent.getMax()) * float(scale);
    if (!std::isfinite(extent) || scale <= 0 ||
        extent > float(graph::kMaxElements))
      return node.emitError() << "cannot scale an axis of "
                              << target.extent.str() << " by " << scale;
    FailureOr<Extent> scaled = scaleExtent(
        target.extent, scale,
        [factor = float(scale)](int64_t each) {
          return int64_t(float(each) * factor);
        },
        node.getLoc());
    if (failed(scaled))
      return failure();
    if (scale != 1)
      target = {*scaled, scale};
  }
  return success();
}

static LogicalResult applySizes(Node &node, ArrayRef<int64_t> axes,
                                const Extents &sizes, Targets &targets) {
  FailureOr<AspectPolicy> policy = node.getChoice<AspectPolicy>(
      "keep_aspect_ratio_policy", {{"stretch", AspectPolicy::Stretch},
                                   {"not_larger", AspectPolicy::NotLarger},
                                   {"not_smaller", AspectPolicy::NotSmaller}});
  if (failed(policy) ||
      failed(verifyCount(node, "sizes", sizes.size(), axes.size())) ||
      failed(verifyShape(graph::getBounds(sizes),
                         [&] { return node.emitError(); })))
    return failure();
  if (*policy == AspectPolicy::Stretch) {
    for (auto [axis, size] : llvm::zip(axes, sizes))
      targets[axis].extent = size;
    return success();
  }

  SmallVector<double> ratios;
  for (auto [axis, size] : llvm::zip(axes, sizes)) {
    if (targets[axis].extent == 0)
      return node.emitError() << "an empty tensor has no aspect ratio";
    if (failed(expectConstant(size, node.getLoc())) ||
        failed(expectConstant(targets[axis].extent, node.getLoc())))
      return failure();
    ratios.push_back(double(size.getMax()) /
                     double(targets[axis].extent.getMax()));
  }
  double scale = *policy == AspectPolicy::NotLarger
                     ? *llvm::min_element(ratios)
                     : *llvm::max_element(ratios);
  for (int64_t axis : axes) {
    double extent = std::round(scale * double(targets[axis].extent.getMax()));
    targets[axis] = {int64_t(std::min(extent, double(graph::kMaxElements))),
                     scale};
  }
  return success();
}

static LogicalResult applyRegion(Node &node, ArrayRef<int64_t> axes,
                                 Targets &targets) {
  FailureOr<SmallVector<double>> bounds = node.getConstantReals(1, "roi");
  if (failed(bounds) ||
      failed(verifyCount(node, "roi", bounds->size(), 2 * axes.size())))
    return failure();
  if (!llvm::all_of(*bounds,
                    [](double at) { return std::isfinite(float(at)); }))
    return node.emitError() << "expected finite values as \"roi\"";
  for (auto [index, axis] : llvm::enumerate(axes)) {
    targets[axis].regionStart = (*bounds)[index];
    targets[axis].regionEnd = (*bounds)[index + axes.size()];
  }
  return success();
}

static FailureOr<ResizeOptions> readOptions(Node &node) {
  auto interpolation = node.getChoice<Interpolation>(
      "mode", {{"nearest", Interpolation::Nearest},
               {"linear", Interpolation::Linear},
               {"cubic", Interpolation::Cubic}});
  if (failed(interpolation))
    return failure();
  auto alignment = node.getChoice<Alignment>(
      "coordinate_transformation_mode",
      {{"half_pixel", Alignment::HalfPixel},
       {"half_pixel_symmetric", Alignment::HalfPixelSymmetric},
       {"pytorch_half_pixel", Alignment::HalfPixelOrFirst},
       {"tf_half_pixel_for_nn", Alignment::HalfPixelUnshifted},
       {"asymmetric", Alignment::Origin},
       {"align_corners", Alignment::Corners},
       {"tf_crop_and_resize", Alignment::Region}});
  if (failed(alignment))
    return failure();
  auto rounding = node.getChoice<Rounding>(
      "nearest_mode", {{"round_prefer_floor", Rounding::HalfDown},
                       {"round_prefer_ceil", Rounding::HalfUp},
                       {"floor", Rounding::Down},
                       {"ceil", Rounding::Up}});
  if (failed(rounding))
    return failure();
  return ResizeOptions{*interpolation,
                       *alignment,
                       *rounding,
                       node.getFloat("cubic_coeff_a", -0.75f),
                       node.getInt("antialias") != 0,
                       node.getInt("exclude_outside") != 0,
                       node.getFloat("extrapolation_value")};
}

static LogicalResult convertResize(Node &node) {
  Targets targets = keepExtents(node);
  FailureOr<ResizeOptions> options = readOptions(node);
  if (failed(options))
    return failure();
  FailureOr<Shape> axes = normalizeAxes(node.getInts("axes", listAxes(targets)),
                                        int64_t(targets.size()), node.getLoc());
  if (failed(axes))
    return failure();
  FailureOr<SmallVector<double>> scales = node.getConstantReals(2, "scales");
  if (failed(scales))
    return failure();
  FailureOr<Extents> sizes = node.getSizes(3, "sizes");
  if (failed(sizes))
    return failure();
  if (scales->empty() == sizes->empty())
    return node.emitError() << "expected either \"scales\" or \"sizes\"";
  if (failed(sizes->empty() ? applyScales(node, *axes, *scales, targets)
                            : applySizes(node, *axes, *sizes, targets)) ||
      (options->alignment == Alignment::Region &&
       failed(applyRegion(node, *axes, targets))))
    return failure();
  return node.addResult(
      buildResize(node.getBuilder(), node.getInput(0), targets, *options));
}

/// Also Resize before opset 11. Neither defines its coordinates, so these are
/// ONNX Runtime's.
static LogicalResult convertUpsample(Node &node) {
  auto interpolation = node.getChoice<Interpolation>(
      "mode",
      {{"nearest", Interpolation::Nearest}, {"linear", Interpolation::Linear}});
  if (failed(interpolation))
    return failure();
  FailureOr<SmallVector<double>> scales = node.getConstantReals(1, "scales");
  if (failed(scales))
    return failure();
  llvm::append_range(*scales, node.getFloats("scales"));
  Targets targets = keepExtents(node);
  if (failed(applyScales(node, listAxes(targets), *scales, targets)))
    return failure();
  return node.addResult(buildResize(
      node.getBuilder(), node.getInput(0), targets,
      {*interpolation, Alignment::Origin, Rounding::DownIfGrowing}));
}

static std::vector<AttributeSpec>
withResize(std::vector<AttributeSpec> attributes) {
  attributes.insert(attributes.end(),
                    {{"coordinate_transformation_mode", Kind::String},
                     {"cubic_coeff_a", Kind::Float},
                     {"exclude_outside", Kind::Int},
                     {"extrapolation_value", Kind::Float},
                     {"mode", Kind::String},
                     {"nearest_mode", Kind::String}});
  return attributes;
}

ArrayRef<Converter> getResamplingConverters() {
  static const AttributeSpec mode{"mode", Kind::String};
  static const Converter rows[] = {
      {"Resize", 10, {2, 2}, convertUpsample, {mode}},
      {"Resize", 11, {1, 4}, convertResize, withResize({})},
      {"Resize",
       18,
       {1, 4},
       convertResize,
       withResize({{"antialias", Kind::Int},
                   {"axes", Kind::Ints},
                   {"keep_aspect_ratio_policy", Kind::String}})},
      {"Upsample",
       7,
       {1, 1},
       convertUpsample,
       {mode, {"scales", Kind::Floats, kRequired}}},
      {"Upsample", 9, {2, 2}, convertUpsample, {mode}},
  };
  return rows;
}

} // namespace mlir::precast::onnx
