// Ops that slide a window over [batch, channels, spatial...].

#include "compiler/import/decompose/Axes.h"
#include "compiler/import/decompose/Decompositions.h"
#include "compiler/import/decompose/Indexing.h"
#include "compiler/import/decompose/SlidingWindows.h"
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

/// The window as its lists give it, before any automatic padding.
static FailureOr<WindowOptions> readLists(Node &node, ArrayRef<int64_t> size,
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

namespace {
enum class AutoPad : uint8_t { None, SameUpper, SameLower, Valid };
} // namespace

static FailureOr<AutoPad> readAutoPad(Node &node) {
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

static FailureOr<WindowOptions> readWindow(Node &node, ArrayRef<int64_t> size) {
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
  else if (*mode != AutoPad::Valid)
    padToSameSize(*window, *extents, *mode == AutoPad::SameUpper);
  return window;
}

static FailureOr<ArrayRef<int64_t>> getFilterSize(Node &node) {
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

static LogicalResult convertConv(Node &node) {
  Value input = node.getInput(0), filter = node.getInput(1);
  FailureOr<ArrayRef<int64_t>> size = getFilterSize(node);
  if (failed(size))
    return failure();
  FailureOr<WindowOptions> window = readWindow(node, *size);
  if (failed(window))
    return failure();
  return node.addResult(buildConv(node.getBuilder(), input, filter,
                                  node.getInput(2), *window,
                                  node.getInt("group", 1)));
}

/// Sets the pads to what is cropped from the extent that the windows cover.
static LogicalResult cropTransposed(Node &node, WindowOptions &window) {
  ArrayRef<int64_t> extents = getShape(node.getInput(0)).drop_front(2);
  size_t axes = extents.size();
  Shape extra = node.getInts("output_padding", Shape(axes, 0));
  Shape wanted = node.getInts("output_shape");
  // Some exporters put the batch and the channels first.
  if (wanted.size() == axes + 2)
    wanted.erase(wanted.begin(), wanted.begin() + 2);
  FailureOr<AutoPad> mode = readAutoPad(node);
  if (failed(mode) ||
      failed(verifyList(node, "output_padding", extra, axes, 0)) ||
      (!wanted.empty() &&
       failed(verifyList(node, "output_shape", wanted, axes, 0))))
    return failure();

  bool isSame = *mode == AutoPad::SameUpper || *mode == AutoPad::SameLower;
  for (auto [axis, extent] : llvm::enumerate(extents)) {
    if (extent == 0 || extent > INT32_MAX)
      return node.emitError() << "cannot spread out an axis of " << extent;
    if (isSame || !wanted.empty()) {
      int64_t total =
          getCoveredExtent(window, axis, extent) + extra[axis] -
          (wanted.empty() ? extent * window.strides[axis] : wanted[axis]);
      // An output that the windows do not fill grows at its end.
      int64_t shared = std::max<int64_t>(total, 0);
      window.padsBefore[axis] =
          *mode == AutoPad::SameUpper ? shared / 2 : shared - shared / 2;
      window.padsAfter[axis] = total - window.padsBefore[axis];
    }
    window.padsAfter[axis] -= extra[axis];
  }
  return success();
}

static LogicalResult convertConvTranspose(Node &node) {
  FailureOr<ArrayRef<int64_t>> size = getFilterSize(node);
  if (failed(size))
    return failure();
  FailureOr<WindowOptions> window = readLists(node, *size, size->size());
  if (failed(window) || failed(cropTransposed(node, *window)))
    return failure();
  return node.addResult(buildConvTranspose(node.getBuilder(), node.getInput(0),
                                           node.getInput(1), node.getInput(2),
                                           *window, node.getInt("group", 1)));
}

static LogicalResult convertMaxPool(Node &node) {
  FailureOr<WindowOptions> window =
      readWindow(node, node.getInts("kernel_shape"));
  if (failed(window))
    return failure();
  graph::Builder &builder = node.getBuilder();
  Value input = node.getInput(0);
  // The pool works on floats, which hold these integers exactly.
  Type type = graph::getElementType(input);
  if (type.isInteger(8))
    input = builder.convert<graph::CastOp>(input,
                                           builder.getOpBuilder().getF32Type());
  if (failed(node.addResult(builder.convert<graph::CastOp>(
          buildMaxPool(builder, input, *window), type))))
    return failure();
  if (node.getOutputNames().size() < 2 || node.getOutputNames()[1].empty())
    return success();

  int64_t order = node.getInt("storage_order");
  if (order != 0 && order != 1)
    return node.emitError()
           << "expected 0 or 1 as \"storage_order\", found " << order;
  // ONNX counts from the start of the tensor, and not of the channel.
  ArrayRef<int64_t> shape = getShape(input);
  Shape perChannel(shape.take_front(2));
  perChannel.resize(shape.size(), 1);
  Value starts = builder.reshape(
      buildPositions(builder, shape[0] * shape[1], 0,
                     ShapedType::getNumElements(shape.drop_front(2))),
      perChannel);
  return node.addResult(builder.binary<graph::AddOp>(
      buildMaxPoolIndices(builder, input, *window, order == 1), starts));
}

static LogicalResult convertMaxUnpool(Node &node) {
  Value input = node.getInput(0), indices = node.getInput(1);
  Shape shape(getShape(input));
  if (shape.size() < 3)
    return node.emitError() << "expected an input of rank 3 or more, found "
                            << formatShape(shape);
  FailureOr<WindowOptions> window =
      readLists(node, node.getInts("kernel_shape"), shape.size() - 2);
  if (failed(window) ||
      failed(expectShape(indices, shape, "indices", node.getLoc())))
    return failure();
  for (auto [axis, extent] :
       llvm::enumerate(MutableArrayRef(shape).drop_front(2)))
    extent = getCoveredExtent(*window, axis, extent) -
             window->padsBefore[axis] - window->padsAfter[axis];
  FailureOr<Shape> wanted =
      node.getInput(2) ? node.getConstantInts(2, "output_shape") : shape;
  if (failed(wanted))
    return failure();
  if (wanted->size() != shape.size() || !graph::isValidShape(*wanted))
    return node.emitError() << "cannot unpool " << formatShape(getShape(input))
                            << " to " << formatShape(*wanted);

  graph::Builder &builder = node.getBuilder();
  int64_t count = graph::getTensorType(input).getNumElements();
  Value result = buildScatterElements(
      builder,
      buildFilled(builder, 0, ShapedType::getNumElements(*wanted),
                  graph::getElementType(input)),
      builder.reshape(indices, count), builder.reshape(input, count), 0,
      ScatterReduction::Replace);
  return node.addResult(builder.reshape(result, *wanted));
}

static LogicalResult convertLpPool(Node &node) {
  FailureOr<WindowOptions> window =
      readWindow(node, node.getInts("kernel_shape"));
  if (failed(window))
    return failure();
  int64_t power = node.getInt("p", 2);
  if (power < 1)
    return node.emitError() << "expected a positive \"p\", found " << power;
  return node.addResult(
      buildLpPool(node.getBuilder(), node.getInput(0), *window, power));
}

static LogicalResult convertCol2Im(Node &node) {
  FailureOr<Shape> extents = node.getConstantInts(1, "image_shape");
  if (failed(extents))
    return failure();
  FailureOr<Shape> size = node.getConstantInts(2, "block_shape");
  if (failed(size))
    return failure();
  FailureOr<WindowOptions> window = readLists(node, *size, extents->size());
  if (failed(window))
    return failure();
  return node.addResult(buildColumnsToImage(node.getBuilder(), node.getInput(0),
                                            *extents, *window));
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
      {"Col2Im",
       18,
       {3, 3},
       convertCol2Im,
       {{"dilations", Kind::Ints},
        {"pads", Kind::Ints},
        {"strides", Kind::Ints}}},
      {"Conv",
       7,
       {2, 3},
       convertConv,
       withWindow({{"kernel_shape", Kind::Ints}, {"group", Kind::Int}})},
      {"ConvTranspose",
       7,
       {2, 3},
       convertConvTranspose,
       withWindow({{"kernel_shape", Kind::Ints},
                   {"group", Kind::Int},
                   {"output_padding", Kind::Ints},
                   {"output_shape", Kind::Ints}})},
      {"GlobalMaxPool", 7, {1, 1}, convertGlobalMaxPool},
      {"LpPool",
       7,
       {1, 1},
       convertLpPool,
       withWindow({{"kernel_shape", Kind::Ints, kRequired},
                   {"ceil_mode", Kind::Int},
                   {"p", Kind::Int}})},
      {"MaxPool",
       7,
       {1, 1},
       convertMaxPool,
       withWindow({{"kernel_shape", Kind::Ints, kRequired},
                   {"ceil_mode", Kind::Int},
                   {"storage_order", Kind::Int}})},
      {"MaxUnpool",
       9,
       {2, 3},
       convertMaxUnpool,
       {{"kernel_shape", Kind::Ints, kRequired},
        {"pads", Kind::Ints},
        {"strides", Kind::Ints}}},
  };
  return rows;
}

} // namespace mlir::precast::onnx
