// Ops that slide a window over [batch, channels, spatial...].

#include "compiler/import/Decompositions.h"
#include "compiler/import/onnx/Converter.h"

namespace mlir::precast::onnx {

using graph::formatShape;
using graph::getShape;
using graph::Shape;
using Kind = AttributeKind;

static FailureOr<ArrayRef<int64_t>> getSpatialExtents(Node &node) {
  ArrayRef<int64_t> shape = getShape(node.getInput(0));
  if (shape.size() < 3 || shape.size() > 5)
    return node.emitError()
           << "expected an input of rank 3 to 5, found " << formatShape(shape);
  return shape.drop_front(2);
}

/// The upper limit keeps the arithmetic of automatic padding from overflowing.
static LogicalResult verifyList(Node &node, StringRef name,
                                ArrayRef<int64_t> values, size_t count,
                                int64_t least) {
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

static FailureOr<WindowOptions> readWindow(Node &node, ArrayRef<int64_t> size) {
  FailureOr<ArrayRef<int64_t>> extents = getSpatialExtents(node);
  if (failed(extents))
    return failure();
  size_t axes = extents->size();
  Shape strides = node.getInts("strides", Shape(axes, 1));
  Shape dilations = node.getInts("dilations", Shape(axes, 1));
  Shape pads = node.getInts("pads", Shape(2 * axes, 0));
  if (failed(verifyList(node, "kernel_shape", size, axes, 1)) ||
      failed(verifyList(node, "strides", strides, axes, 1)) ||
      failed(verifyList(node, "dilations", dilations, axes, 1)) ||
      failed(verifyList(node, "pads", pads, 2 * axes, 0)))
    return failure();
  WindowOptions window{Shape(size), strides, dilations,
                       Shape(ArrayRef(pads).take_front(axes)),
                       Shape(ArrayRef(pads).take_back(axes))};

  // With automatic padding, both roundings are defined to give one extent.
  StringRef mode = node.getString("auto_pad", "NOTSET");
  if (mode == "NOTSET") {
    window.ceilMode = node.getInt("ceil_mode");
    return window;
  }
  if (mode == "SAME_UPPER" || mode == "SAME_LOWER")
    padToSameSize(window, *extents, mode == "SAME_UPPER");
  else if (mode != "VALID")
    return node.emitError() << "expected NOTSET, SAME_UPPER, SAME_LOWER or "
                               "VALID as \"auto_pad\", found \""
                            << mode << '"';
  if (pads != Shape(2 * axes, 0))
    return node.emitError() << "\"pads\" cannot be used with \"auto_pad\"";
  return window;
}

static LogicalResult convertConv(Node &node) {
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
  FailureOr<WindowOptions> window = readWindow(node, size);
  if (failed(window))
    return failure();
  return node.addResult(buildConv(node.getBuilder(), input, filter,
                                  node.getInput(2), *window,
                                  node.getInt("group", 1)));
}

/// `storage_order` bears only on the output of indices, which is not supported.
static LogicalResult convertMaxPool(Node &node) {
  FailureOr<WindowOptions> window =
      readWindow(node, node.getInts("kernel_shape"));
  if (failed(window))
    return failure();
  return node.addResult(
      buildMaxPool(node.getBuilder(), node.getInput(0), *window));
}

static LogicalResult convertAveragePool(Node &node) {
  FailureOr<WindowOptions> window =
      readWindow(node, node.getInts("kernel_shape"));
  if (failed(window))
    return failure();
  return node.addResult(buildAveragePool(node.getBuilder(), node.getInput(0),
                                         *window,
                                         node.getInt("count_include_pad")));
}

static LogicalResult convertGlobalMaxPool(Node &node) {
  FailureOr<ArrayRef<int64_t>> extents = getSpatialExtents(node);
  if (failed(extents))
    return failure();
  Shape ones(extents->size(), 1), zeros(extents->size(), 0);
  return node.addResult(
      buildMaxPool(node.getBuilder(), node.getInput(0),
                   {Shape(*extents), ones, ones, zeros, zeros}));
}

static std::vector<AttributeSpec>
withWindow(std::vector<AttributeSpec> attributes) {
  attributes.insert(attributes.end(), {{"auto_pad", Kind::String},
                                       {"dilations", Kind::Ints},
                                       {"pads", Kind::Ints},
                                       {"strides", Kind::Ints}});
  return attributes;
}

ArrayRef<Converter> getSpatialConverters() {
  static const Converter rows[] = {
      {"AveragePool",
       7,
       {1, 1},
       convertAveragePool,
       withWindow({{"kernel_shape", Kind::Ints, kRequired},
                   {"ceil_mode", Kind::Int},
                   {"count_include_pad", Kind::Int}})},
      {"Conv",
       7,
       {2, 3},
       convertConv,
       withWindow({{"kernel_shape", Kind::Ints}, {"group", Kind::Int}})},
      {"GlobalMaxPool", 7, {1, 1}, convertGlobalMaxPool},
      {"MaxPool",
       7,
       {1, 1},
       convertMaxPool,
       withWindow({{"kernel_shape", Kind::Ints, kRequired},
                   {"ceil_mode", Kind::Int},
                   {"storage_order", Kind::Int}})},
  };
  return rows;
}

} // namespace mlir::precast::onnx
