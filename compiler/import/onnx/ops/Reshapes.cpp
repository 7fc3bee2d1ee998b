// Ops that change a tensor's shape and keep the order of its elements.

#include "compiler/import/decompose/Axes.h"
#include "compiler/import/onnx/Converter.h"

namespace mlir::precast::onnx {

using graph::formatShape;
using graph::Shape;
using Kind = AttributeKind;

static LogicalResult addReshaped(Node &node, const Extents &shape) {
  return node.addResult(node.getBuilder().reshape(node.getInput(0), shape));
}

/// Replaces a -1, and each 0 that stands for an extent of `input`. Nothing if
/// no such shape has as many elements as `input`.
static std::optional<Extents> resolveShape(const Extents &input, Extents shape,
                                           bool isZeroLiteral) {
  for (auto [axis, extent] : llvm::enumerate(shape))
    if (extent == 0 && !isZeroLiteral) {
      if (axis >= input.size())
        return std::nullopt;
      extent = input[axis];
    }
  std::optional<Extents> complete = completeShape(shape, input);
  if (!complete || !graph::isValidShape(graph::getBounds(*complete)))
    return std::nullopt;
  Extent surplus = complete->getProduct() - input.getProduct();
  return surplus.varies() || surplus == 0 ? complete : std::nullopt;
}

static LogicalResult convertReshape(Node &node) {
  FailureOr<Extents> requested = node.getSizes(1, "shape");
  if (failed(requested))
    return failure();
  if (requested->size() > runtime::kMaxRank)
    return node.emitError() << "a tensor has at most " << runtime::kMaxRank
                            << " axes, found " << requested->size();
  Extents input = getExtents(node.getInput(0));
  if (std::optional<Extents> shape =
          resolveShape(input, *requested, node.getInt("allowzero")))
    return addReshaped(node, *shape);
  return node.emitError() << "cannot reshape " << formatShape(input) << " to "
                          << formatShape(*requested);
}

static LogicalResult convertFlatten(Node &node) {
  Extents shape = getExtents(node.getInput(0));
  int64_t rank = shape.size();
  // The axis is a boundary, so it may also lie after the last one.
  FailureOr<int64_t> axis = node.getInt("axis", 1);
  if (*axis != rank)
    axis = normalizeAxis(*axis, rank, node.getLoc());
  if (failed(axis))
    return failure();
  return addReshaped(node, {shape.take_front(*axis).getProduct(),
                            shape.drop_front(*axis).getProduct()});
}

static LogicalResult convertSqueeze(Node &node) {
  Extents input = getExtents(node.getInput(0));
  FailureOr<Shape> axes = node.getIntsOrInput("axes", 1);
  if (succeeded(axes))
    axes = normalizeAxes(*axes, input.size(), node.getLoc());
  if (failed(axes))
    return failure();

  Extents shape;
  for (int64_t axis : llvm::seq<int64_t>(input.size())) {
    if (axes->empty() && input[axis].varies() && input[axis].getMin() <= 1)
      return node.emitError() << "without \"axes\", the rank would vary with "
                              << input[axis].str();
    if (axes->empty() ? input[axis] != 1 : !llvm::is_contained(*axes, axis))
      shape.push_back(input[axis]);
    else if (input[axis] != 1)
      return node.emitError()
             << "cannot squeeze axis " << axis << " of " << formatShape(input);
  }
  return addReshaped(node, shape);
}

static LogicalResult convertUnsqueeze(Node &node) {
  Extents shape(getExtents(node.getInput(0)));
  FailureOr<Shape> axes = node.getIntsOrInput("axes", 1);
  if (succeeded(axes))
    axes = normalizeAxes(*axes, shape.size() + axes->size(), node.getLoc());
  if (failed(axes))
    return failure();
  llvm::sort(*axes);
  for (int64_t axis : *axes)
    shape.insert(shape.begin() + axis, 1);
  return addReshaped(node, shape);
}

ArrayRef<Converter> getReshapeConverters() {
  static const Converter rows[] = {
      {"Flatten", 7, {1, 1}, convertFlatten, {{"axis", Kind::Int}}},
      {"Reshape", 7, {2, 2}, convertReshape},
      {"Reshape", 14, {2, 2}, convertReshape, {{"allowzero", Kind::Int}}},
      {"Squeeze", 7, {1, 1}, convertSqueeze, {{"axes", Kind::Ints}}},
      {"Squeeze", 13, {1, 2}, convertSqueeze},
      {"Unsqueeze",
       7,
       {1, 1},
       convertUnsqueeze,
       {{"axes", Kind::Ints, kRequired}}},
      {"Unsqueeze", 13, {2, 2}, convertUnsqueeze},
  };
  return rows;
}

} // namespace mlir::precast::onnx
