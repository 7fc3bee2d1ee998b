// Fourier transforms, and the filters that go with them.

#include "compiler/import/decompose/Fourier.h"
#include "compiler/import/decompose/Axes.h"
#include "compiler/import/onnx/ops/Formulas.h"

namespace mlir::precast::onnx {

using graph::getShape;
using Kind = AttributeKind;

static FailureOr<int64_t> readInteger(Node &node, size_t index, StringRef role,
                                      int64_t fallback) {
  if (!node.getInput(index))
    return fallback;
  return node.getConstantInt(index, role);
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

/// Triangles whose corners are whole frequency bins, evenly spaced in mels.
static LogicalResult convertMelWeightMatrix(Node &node) {
  using graph::MathFunction;
  graph::Builder &builder = node.getBuilder();
  FailureOr<int64_t> bands = readInteger(node, 0, "num_mel_bins", 0);
  FailureOr<int64_t> length = readInteger(node, 1, "dft_length", 0);
  Type type = importElementType(node.getInt("output_datatype", 1),
                                node.getLoc().getContext(),
                                [&] { return node.emitError(); });
  if (failed(bands) || failed(length) || !type)
    return failure();
  if (*bands < 0 || *length < 0)
    return node.emitError() << "cannot divide a transform of length " << *length
                            << " into " << *bands << " band(s)";
  if (failed(verifyTableShape({*length / 2 + 1, *bands}, node.getLoc())))
    return failure();

  auto readReal = [&](size_t index) {
    return getExpr(node, index).reshape({}).toF64();
  };
  // Mels are a multiple of this, and the factor cancels out.
  auto toPitch = [](Expr hertz) {
    return (1 + hertz / 700).apply(MathFunction::Log);
  };
  Expr lowest = toPitch(readReal(3));
  Expr step = (toPitch(readReal(4)) - lowest) / double(*bands + 2);
  Expr band = lowest.wrap(buildPositions(builder, *bands)).toF64();
  auto findCorner = [&](double corner) {
    Expr pitch = lowest + (band + corner) * step;
    Expr hertz = 700 * (pitch.apply(MathFunction::Exp) - 1);
    return (hertz * double(*length + 1) / readReal(2))
        .apply(MathFunction::Floor);
  };
  Expr left = findCorner(0), peak = findCorner(1), right = findCorner(2);
  Expr bin = lowest.wrap(buildPositions(builder, *length / 2 + 1, 1)).toF64();
  Expr slope = select(bin < peak, (bin - left) / (peak - left),
                      (right - bin) / (right - peak));
  Expr weight = select((left < bin) & (bin < right), slope, bin.scalar(0));
  return node.addResultAs(select(isEqual(bin, peak), bin.scalar(1), weight),
                          type);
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
      {"MelWeightMatrix",
       17,
       {5, 5},
       convertMelWeightMatrix,
       {{"output_datatype", Kind::Int}}},
      {"STFT", 17, {2, 4}, convertStft, {oneSided}},
  };
  return rows;
}

} // namespace mlir::precast::onnx
