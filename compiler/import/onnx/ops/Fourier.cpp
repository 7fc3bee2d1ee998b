// Fourier transforms.

#include "compiler/import/decompose/Fourier.h"
#include "compiler/import/decompose/Axes.h"
#include "compiler/import/decompose/Decompositions.h"
#include "compiler/import/onnx/Converter.h"

namespace mlir::precast::onnx {

using graph::getShape;
using Kind = AttributeKind;

static FailureOr<int64_t> readInteger(Node &node, size_t index, StringRef role,
                                      int64_t fallback) {
  if (!node.getInput(index))
    return fallback;
  FailureOr<graph::Shape> values = node.getConstantInts(index, role);
  if (failed(values))
    return failure();
  if (values->size() != 1)
    return node.emitError() << "expected one value as \"" << role
                            << "\", found " << values->size();
  return int64_t(values->front());
}

template <int64_t DefaultAxis>
static LogicalResult convertDft(Node &node) {
  ArrayRef<int64_t> shape = getShape(node.getInput(0));
  auto rank = int64_t(shape.size());
  FailureOr<int64_t> axis =
      readInteger(node, 2, "axis", node.getInt("axis", DefaultAxis));
  if (succeeded(axis))
    axis = normalizeAxis(*axis, rank, node.getLoc());
  if (failed(axis))
    return failure();
  if (*axis == rank - 1)
    return node.emitError() << "the last axis holds the parts of a number, and "
                               "cannot be transformed";
  bool isInverse = node.getInt("inverse"), isOneSided = node.getInt("onesided");
  FailureOr<int64_t> length = readInteger(
      node, 1, "dft_length",
      isInverse && isOneSided ? 2 * (shape[*axis] - 1) : shape[*axis]);
  if (failed(length))
    return failure();
  return node.addResult(buildFourier(node.getBuilder(), node.getInput(0), *axis,
                                     {*length, isInverse, isOneSided}));
}

static LogicalResult convertStft(Node &node) {
  graph::Builder &builder = node.getBuilder();
  Value signal = node.getInput(0), window = node.getInput(2);
  FailureOr<int64_t> step = readInteger(node, 1, "frame_step", 1);
  if (failed(step) || failed(expectRank(signal, 3, "a signal", node.getLoc())))
    return failure();
  FailureOr<int64_t> length =
      readInteger(node, 3, "frame_length",
                  window ? graph::getTensorType(window).getNumElements()
                         : getShape(signal)[1]);
  if (failed(length) ||
      (window &&
       failed(expectShape(window, *length, "a window", node.getLoc()))))
    return failure();
  Value frames = buildFrames(builder, signal, *length, *step);
  if (window)
    frames = builder.binary<graph::MulOp>(frames, addAxis(builder, window, 1));
  return node.addResult(buildFourier(
      builder, frames, 2,
      {*length, /*isInverse=*/false, node.getInt("onesided", 1) != 0}));
}

ArrayRef<Converter> getFourierConverters() {
  static const AttributeSpec inverse{"inverse", Kind::Int};
  static const AttributeSpec oneSided{"onesided", Kind::Int};
  static const Converter rows[] = {
      {"DFT",
       17,
       {1, 2},
       convertDft<1>,
       {inverse, oneSided, {"axis", Kind::Int}}},
      {"DFT", 20, {1, 3}, convertDft<-2>, {inverse, oneSided}},
      {"STFT", 17, {2, 4}, convertStft, {oneSided}},
  };
  return rows;
}

} // namespace mlir::precast::onnx
