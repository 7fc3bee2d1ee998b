// Ops that slide a window over [batch, channels, spatial...].

#include "compiler/import/decompose/Axes.h"
#include "compiler/import/decompose/DeformableConv.h"
#include "compiler/import/decompose/Indexing.h"
#include "compiler/import/decompose/Reductions.h"
#include "compiler/import/decompose/SlidingWindows.h"
#include "compiler/import/decompose/Windows.h"
#include "compiler/import/onnx/ops/Formulas.h"
#include "compiler/import/onnx/ops/WindowAttributes.h"

namespace mlir::precast::onnx {

using graph::formatShape;
using graph::getShape;
using graph::Shape;
using Kind = AttributeKind;

static LogicalResult convertConv(Node &node) {
  return node.addResult(readConv(node));
}

static LogicalResult convertDeformConv(Node &node) {
  FailureOr<WindowOptions> window = readConvWindow(node);
  if (failed(window))
    return failure();
  return node.addResult(buildDeformableConv(
      getExpr(node), node.getInput(1), node.getInput(3),
      {node.getInput(2), node.getInput(4), node.getInt("offset_group", 1)},
      *window, node.getInt("group", 1)));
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
    if (!wanted.empty() &&
        failed(expectConstant(getExtents(node.getInput(0))[axis + 2],
                              node.getLoc())))
      return failure();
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
  Padding varying;
  FailureOr<WindowOptions> window =
      readWindow(node, node.getInts("kernel_shape"), &varying);
  if (failed(window))
    return failure();
  graph::Builder &builder = node.getBuilder();
  Value input = node.getInput(0);
  // The pool works on floats, which hold these integers exactly.
  Type type = graph::getElementType(input);
  if (type.isInteger(8))
    input = builder.convert<graph::CastOp>(input,
                                           builder.getOpBuilder().getF32Type());
  input = padIfVarying(node, input, varying, -INFINITY);
  if (!input || failed(node.addResult(builder.convert<graph::CastOp>(
                    buildMaxPool(builder, input, *window), type))))
    return failure();
  if (node.getOutputNames().size() < 2 || node.getOutputNames()[1].empty())
    return success();

  if (failed(node.expectStaticInputs()))
    return failure();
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
  // Bools have no sum, so they are counted.
  Expr columns = getExpr(node).isBool() ? getExpr(node).toI64() : getExpr(node);
  return node.addResultAs(
      buildColumnsToImage(node.getBuilder(), columns, *extents, *window),
      node.getSourceType(0));
}

static LogicalResult convertAveragePool(Node &node) {
  Padding varying;
  FailureOr<WindowOptions> window =
      readWindow(node, node.getInts("kernel_shape"), &varying);
  if (failed(window))
    return failure();
  bool countsPads = node.getInt("count_include_pad");
  Expr x = getExpr(node);
  auto pool = [&](Value input) {
    input = padIfVarying(node, input, varying);
    return x.wrap(
        input ? buildAveragePool(node.getBuilder(), input, *window, countsPads)
              : nullptr);
  };
  if (countsPads || varying.before.empty())
    return node.addResult(pool(x));
  // The share of each window that is not padding.
  Extents plane = Extents(2, 1).followedBy(x.getExtents().drop_front(2));
  return node.addResult(pool(x) / pool(x.scalar(1).broadcast(plane)));
}

static LogicalResult convertGlobalMaxPool(Node &node) {
  // A pool has vector code and a quantized form, but only these inputs.
  if (Expr x = getExpr(node);
      x.getRank() > 2 &&
      (!x.isF32() || x.getRank() > 5 || x.getExtents().drop_front().varies()))
    return node.addResult(
        buildMaximum(x, llvm::to_vector(llvm::seq<int64_t>(2, x.getRank()))));
  FailureOr<ArrayRef<int64_t>> extents = getSpatialExtents(node);
  if (failed(extents))
    return failure();
  Shape ones(extents->size(), 1), zeros(extents->size(), 0);
  return node.addResult(
      buildMaxPool(node.getBuilder(), node.getInput(0),
                   {Shape(*extents), ones, ones, zeros, zeros}));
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
       onStatic<convertCol2Im>,
       {{"dilations", Kind::Ints},
        {"pads", Kind::Ints},
        {"strides", Kind::Ints}}},
      {"Conv", 7, {2, 3}, convertConv, getConvAttributes()},
      {"ConvTranspose",
       7,
       {2, 3},
       convertConvTranspose,
       withWindow({{"kernel_shape", Kind::Ints},
                   {"group", Kind::Int},
                   {"output_padding", Kind::Ints},
                   {"output_shape", Kind::Ints}})},
      {"DeformConv",
       19,
       {3, 5},
       onStatic<onFloats<convertDeformConv>>,
       {{"dilations", Kind::Ints},
        {"group", Kind::Int},
        {"kernel_shape", Kind::Ints},
        {"offset_group", Kind::Int},
        {"pads", Kind::Ints},
        {"strides", Kind::Ints}}},
      {"GlobalMaxPool", 7, {1, 1}, convertGlobalMaxPool},
      {"LpPool",
       7,
       {1, 1},
       onStatic<convertLpPool>,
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
       onStatic<convertMaxUnpool>,
       {{"kernel_shape", Kind::Ints, kRequired},
        {"pads", Kind::Ints},
        {"strides", Kind::Ints}}},
  };
  return rows;
}

} // namespace mlir::precast::onnx
