// Ops that make a grid of coordinates, or sample at one.

#include "compiler/import/decompose/Grids.h"
#include "compiler/import/decompose/Axes.h"
#include "compiler/import/onnx/Converter.h"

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

ArrayRef<Converter> getGridConverters() {
  static const AttributeSpec corners{"align_corners", Kind::Int};
  static const std::vector<AttributeSpec> sampling = {
      corners, {"mode", Kind::String}, {"padding_mode", Kind::String}};
  static const Converter rows[] = {
      {"AffineGrid", 20, {2, 2}, convertAffineGrid, {corners}},
      {"GridSample", 16, {2, 2}, convertImageGridSample, sampling},
      {"GridSample", 20, {2, 2}, convertAnyGridSample, sampling},
  };
  return rows;
}

} // namespace mlir::precast::onnx
