#include "compiler/import/onnx/ops/WindowAttributes.h"

namespace mlir::precast::onnx {

using graph::formatShape;
using graph::getShape;
using graph::Shape;
using Kind = AttributeKind;

FailureOr<ArrayRef<int64_t>> getSpatialExtents(Node &node) {
  ArrayRef<int64_t> shape = getShape(node.getInput(0));
  if (shape.size() < 3 || shape.size() > 5)
    return node.emitError()
           << "expected an input of rank 3 to 5, found " << formatShape(shape);
  return shape.drop_front(2);
}

LogicalResult verifyList(Node &node, StringRef name, ArrayRef<int64_t> values,
                         size_t count, int64_t least) {
  if (values.size() == count && llvm::all_of(values, [&](int64_t value) {
        return value >= least && value <= INT32_MAX;
      }))
    return success();
  return node.emitError() << "expected " << count << " value(s) from " << least
                          << " to " << INT32_MAX << " as \"" << name
                          << "\", found " << formatShape(values);
}

/// Pads so that each output extent is the input's over the stride, rounded up.
static void padToSameSize(WindowOptions &window, ArrayRef<int64_t> extents,
                          bool putOddPadLast) {
  for (auto [axis, extent] : llvm::enumerate(extents)) {
    int64_t stride = window.strides[axis];
    int64_t span = (window.size[axis] - 1) * window.dilations[axis] + 1;
    int64_t lastStart = (llvm::divideCeilSigned(extent, stride) - 1) * stride;
    int64_t total = std::max<int64_t>(lastStart + span - extent, 0);
    window.padsBefore[axis] = putOddPadLast ? total / 2 : total - total / 2;
    window.padsAfter[axis] = total - window.padsBefore[axis];
  }
}

FailureOr<WindowOptions> readLists(Node &node, ArrayRef<int64_t> size,
                                   size_t axes) {
  Shape strides = node.getInts("strides", Shape(axes, 1));
  Shape dilations = node.getInts("dilations", Shape(axes, 1));
  Shape pads = node.getInts("pads", Shape(2 * axes, 0));
  if (failed(verifyList(node, "kernel_shape", size, axes, 1)) ||
      failed(verifyList(node, "strides", strides, axes, 1)) ||
      failed(verifyList(node, "dilations", dilations, axes, 1)) ||
      failed(verifyList(node, "pads", pads, 2 * axes, 0)))
    return failure();
  return WindowOptions{Shape(size), strides, dilations,
                       Shape(ArrayRef(pads).take_front(axes)),
                       Shape(ArrayRef(pads).take_back(axes))};
}

FailureOr<AutoPad> readAutoPad(Node &node) {
  FailureOr<AutoPad> mode =
      node.getChoice<AutoPad>("auto_pad", {{"NOTSET", AutoPad::None},
                                           {"SAME_UPPER", AutoPad::SameUpper},
                                           {"SAME_LOWER", AutoPad::SameLower},
                                           {"VALID", AutoPad::Valid}});
  if (succeeded(mode) && *mode != AutoPad::None &&
      llvm::any_of(node.getInts("pads"), [](int64_t pad) { return pad != 0; }))
    return node.emitError() << "\"pads\" cannot be used with \"auto_pad\"";
  return mode;
}

FailureOr<WindowOptions> readWindow(Node &node, ArrayRef<int64_t> size) {
  FailureOr<ArrayRef<int64_t>> extents = getSpatialExtents(node);
  if (failed(extents))
    return failure();
  FailureOr<WindowOptions> window = readLists(node, size, extents->size());
  if (failed(window))
    return failure();
  FailureOr<AutoPad> mode = readAutoPad(node);
  if (failed(mode))
    return failure();
  // With a stride, the padding that keeps the size depends on it.
  for (auto [axis, stride] : llvm::enumerate(window->strides))
    if (stride > 1 && *mode != AutoPad::None && *mode != AutoPad::Valid &&
        failed(expectConstant(getExtents(node.getInput(0))[axis + 2],
                              node.getLoc())))
      return failure();
  // With automatic padding, both roundings are defined to give one extent.
  if (*mode == AutoPad::None)
    window->ceilMode = node.getInt("ceil_mode");
  else if (*mode != AutoPad::Valid)
    padToSameSize(*window, *extents, *mode == AutoPad::SameUpper);
  return window;
}

FailureOr<ArrayRef<int64_t>> getFilterSize(Node &node) {
  Value input = node.getInput(0), filter = node.getInput(1);
  if (failed(getSpatialExtents(node)))
    return failure();
  if (getShape(filter).size() != getShape(input).size())
    return node.emitError()
           << "expected an input and weights of one rank, found "
           << formatShape(getShape(input)) << " and "
           << formatShape(getShape(filter));
  ArrayRef<int64_t> size = getShape(filter).drop_front(2);
  if (Shape declared = node.getInts("kernel_shape", size);
      !size.equals(declared))
    return node.emitError() << "\"kernel_shape\" is " << formatShape(declared)
                            << ", but the weights have " << formatShape(size);
  return size;
}

std::vector<AttributeSpec> withWindow(std::vector<AttributeSpec> attributes) {
  attributes.insert(attributes.end(), {{"auto_pad", Kind::String},
                                       {"dilations", Kind::Ints},
                                       {"pads", Kind::Ints},
                                       {"strides", Kind::Ints}});
  return attributes;
}

FailureOr<WindowOptions> readConvWindow(Node &node) {
  FailureOr<ArrayRef<int64_t>> size = getFilterSize(node);
  if (failed(size))
    return failure();
  return readWindow(node, *size);
}

Value readConv(Node &node) {
  FailureOr<WindowOptions> window = readConvWindow(node);
  if (failed(window))
    return nullptr;
  return buildConv(node.getBuilder(), node.getInput(0), node.getInput(1),
                   node.getInput(2), *window, node.getInt("group", 1));
}

std::vector<AttributeSpec> getConvAttributes() {
  return withWindow({{"kernel_shape", Kind::Ints}, {"group", Kind::Int}});
}

} // namespace mlir::precast::onnx
