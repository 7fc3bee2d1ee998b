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
/// What is not constant is returned, for all of the input's axes.
static Padding padToSameSize(WindowOptions &window, const Extents &shape,
                             bool putOddPadLast) {
  Padding varying{Extents(shape.size(), 0), Extents(shape.size(), 0)};
  for (size_t axis : llvm::seq(window.size.size())) {
    int64_t stride = window.strides[axis];
    int64_t span = (window.size[axis] - 1) * window.dilations[axis] + 1;
    Extent total =
        max(span - 1 - floorMod(shape[axis + 2] + (stride - 1), stride), 0);
    Extent before = putOddPadLast ? floorDiv(total, 2) : ceilDiv(total, 2);
    if (total.getMin() == total.getMax()) {
      window.padsBefore[axis] = before.getMax();
      window.padsAfter[axis] = total.getMax() - before.getMax();
    } else {
      varying.before[axis + 2] = before;
      varying.after[axis + 2] = total - before;
    }
  }
  return varying;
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

FailureOr<WindowOptions> readWindow(Node &node, ArrayRef<int64_t> size,
                                    Padding *varying) {
  FailureOr<ArrayRef<int64_t>> extents = getSpatialExtents(node);
  if (failed(extents))
    return failure();
  FailureOr<WindowOptions> window = readLists(node, size, extents->size());
  if (failed(window))
    return failure();
  FailureOr<AutoPad> mode = readAutoPad(node);
  if (failed(mode))
    return failure();
  // With automatic padding, both roundings are defined to give one extent.
  if (*mode == AutoPad::None)
    window->ceilMode = node.getInt("ceil_mode");
  if (*mode == AutoPad::None || *mode == AutoPad::Valid)
    return window;
  Padding padding = padToSameSize(*window, getExtents(node.getInput(0)),
                                  *mode == AutoPad::SameUpper);
  if (!padding.before.varies() && !padding.after.varies())
    return window;
  if (!varying)
    return node.emitError()
           << "\"auto_pad\" with a stride needs an extent that does not vary";
  *varying = padding;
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

FailureOr<WindowOptions> readConvWindow(Node &node, Padding *varying) {
  FailureOr<ArrayRef<int64_t>> size = getFilterSize(node);
  if (failed(size))
    return failure();
  return readWindow(node, *size, varying);
}

Value padIfVarying(Node &node, Value input, const Padding &varying,
                   float value) {
  return varying.before.empty()
             ? input
             : buildConstantPad(node.getBuilder(), input, varying, value);
}

Value readConv(Node &node) {
  Padding varying;
  FailureOr<WindowOptions> window = readConvWindow(node, &varying);
  Value input = succeeded(window)
                    ? padIfVarying(node, node.getInput(0), varying)
                    : nullptr;
  if (!input)
    return nullptr;
  return buildConv(node.getBuilder(), input, node.getInput(1), node.getInput(2),
                   *window, node.getInt("group", 1));
}

std::vector<AttributeSpec> getConvAttributes() {
  return withWindow({{"kernel_shape", Kind::Ints}, {"group", Kind::Int}});
}

} // namespace mlir::precast::onnx
