// Ops that make a grid of coordinates, or sample at one.

#include "compiler/import/decompose/Grids.h"
#include "compiler/import/decompose/Axes.h"
#include "compiler/import/decompose/Regions.h"
#include "compiler/import/onnx/ops/Formulas.h"

namespace mlir::precast::onnx {

using Kind = AttributeKind;

static LogicalResult convertGridSample(Node &node,
                                       FailureOr<Interpolation> interpolation) {
  if (failed(interpolation))
    return failure();
  FailureOr<GridPadding> padding = node.getChoice<GridPadding>(
      "padding_mode", {{"zeros", GridPadding::Zeros},
                       {"border", GridPadding::Border},
                       {"reflection", GridPadding::Reflection}});
  if (failed(padding))
    return failure();
  return node.addResultAs(buildGridSample(node.getBuilder(), node.getInput(0),
                                          node.getInput(1),
                                          {*interpolation, *padding,
                                           node.getInt("align_corners") != 0}),
                          node.getSourceType(0));
}

static LogicalResult convertImageGridSample(Node &node) {
  return convertGridSample(
      node, node.getChoice<Interpolation>("mode",
                                          {{"bilinear", Interpolation::Linear},
                                           {"nearest", Interpolation::Nearest},
                                           {"bicubic", Interpolation::Cubic}}));
}

static LogicalResult convertAnyGridSample(Node &node) {
  return convertGridSample(
      node, node.getChoice<Interpolation>("mode",
                                          {{"linear", Interpolation::Linear},
                                           {"nearest", Interpolation::Nearest},
                                           {"cubic", Interpolation::Cubic}}));
}

static LogicalResult convertAffineGrid(Node &node) {
  FailureOr<graph::Shape> size = node.getConstantInts(1, "size");
  if (failed(size))
    return failure();
  int64_t axes = int64_t(size->size()) - 2;
  if (axes < 2 || axes > 3 || !graph::isValidShape(*size))
    return node.emitError()
           << "expected a shape of rank 4 or 5 as \"size\", found "
           << graph::formatShape(*size);
  Value matrices = node.getInput(0);
  if (failed(expectShape(matrices, {size->front(), axes, axes + 1}, "theta",
                         node.getLoc())))
    return failure();
  return node.addResult(buildAffineGrid(node.getBuilder(), matrices,
                                        ArrayRef(*size).drop_front(2),
                                        node.getInt("align_corners")));
}

/// Opset 10 has no choice of coordinates, and no shift by half a pixel.
template <bool HasChoiceOfCoordinates>
static LogicalResult convertRoiAlign(Node &node) {
  FailureOr<bool> takesMaximum =
      node.getChoice<bool>("mode", {{"avg", false}, {"max", true}});
  FailureOr<bool> isShifted = node.getChoice<bool>(
      "coordinate_transformation_mode",
      {{"half_pixel", HasChoiceOfCoordinates}, {"output_half_pixel", false}});
  if (failed(takesMaximum) || failed(isShifted))
    return failure();
  return node.addResult(buildRegionAlign(
      getExpr(node), getExpr(node, 1), node.getInput(2),
      {node.getInt("output_height", 1), node.getInt("output_width", 1),
       node.getInt("sampling_ratio"), node.getFloat("spatial_scale", 1),
       *isShifted, *takesMaximum}));
}

static std::vector<AttributeSpec>
withRegions(std::vector<AttributeSpec> attributes) {
  attributes.insert(attributes.end(), {{"mode", Kind::String},
                                       {"output_height", Kind::Int},
                                       {"output_width", Kind::Int},
                                       {"sampling_ratio", Kind::Int},
                                       {"spatial_scale", Kind::Float}});
  return attributes;
}

ArrayRef<Converter> getGridConverters() {
  static const AttributeSpec corners{"align_corners", Kind::Int};
  static const std::vector<AttributeSpec> sampling = {
      corners, {"mode", Kind::String}, {"padding_mode", Kind::String}};
  static const Converter rows[] = {
      {"AffineGrid", 20, {2, 2}, convertAffineGrid, {corners}},
      {"GridSample", 16, {2, 2}, convertImageGridSample, sampling},
      {"GridSample", 20, {2, 2}, convertAnyGridSample, sampling},
      {"RoiAlign",
       10,
       {3, 3},
       onFloats<convertRoiAlign<false>>,
       withRegions({})},
      {"RoiAlign",
       16,
       {3, 3},
       onFloats<convertRoiAlign<true>>,
       withRegions({{"coordinate_transformation_mode", Kind::String}})},
  };
  return rows;
}

} // namespace mlir::precast::onnx
