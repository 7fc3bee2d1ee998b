#include "compiler/import/decompose/Fourier.h"

#include "compiler/import/decompose/Axes.h"
#include "compiler/import/decompose/Einsum.h"

#include <complex>

namespace mlir::precast {

using graph::formatShape;
using graph::getShape;
using graph::Shape;

/// Up to this many products are summed in f64, so that terms which cancel leave
/// no residue. More are left in their own type, as only f32 has vector code.
static constexpr int64_t kMaxPreciseTerms = 1 << 20;

/// The point `steps` of `length` around the unit circle. Quarter turns are
/// exact.
static std::complex<double> turn(int64_t steps, int64_t length) {
  static constexpr std::complex<double> kQuarters[] = {
      {1, 0}, {0, 1}, {-1, 0}, {0, -1}};
  int64_t quarters = 4 * llvm::mod(steps, length);
  double angle =
      llvm::numbers::pi / 2 * double(quarters % length) / double(length);
  return kQuarters[quarters / length] * std::polar(1.0, angle);
}

/// The shape is [inputs, their parts, outputs, their parts].
static SmallVector<double> tabulate(ArrayRef<int64_t> shape,
                                    const FourierOptions &options) {
  int64_t length = options.length;
  SmallVector<double> table;
  for (int64_t from = 0; from < shape[0]; ++from) {
    double scale = options.isInverse ? 1 / double(length) : 1;
    // Such a frequency also stands for its mirror image.
    if (options.isInverse && options.isOneSided && 2 * from % length != 0)
      scale *= 2;
    for (int64_t part = 0; part < shape[1]; ++part) {
      for (int64_t to = 0; to < shape[2]; ++to) {
        std::complex<double> entry =
            scale * turn(part, 4) *
            turn(options.isInverse ? from * to : -from * to, length);
        table.push_back(entry.real());
        if (shape[3] == 2)
          table.push_back(entry.imag());
      }
    }
  }
  return table;
}

Value buildFourier(graph::Builder &builder, Value input, int64_t axis,
                   const FourierOptions &options) {
  if (!input)
    return nullptr;
  Shape shape(getShape(input));
  int64_t parts = shape.back(), length = options.length;
  if ((parts != 1 && parts != 2) || length < 1 || length > INT32_MAX ||
      (options.isOneSided && (parts == 2) != options.isInverse)) {
    emitError(builder.getLoc())
        << "cannot take a " << (options.isOneSided ? "one-sided " : "")
        << "transform of length " << length << " of " << formatShape(shape);
    return nullptr;
  }
  int64_t inputs = length, outputs = length;
  if (options.isOneSided)
    (options.isInverse ? inputs : outputs) = length / 2 + 1;
  inputs = std::min(inputs, shape[axis]);
  int64_t resultParts = options.isInverse && options.isOneSided ? 1 : 2;
  Shape tableShape{inputs, parts, outputs, resultParts};
  if (failed(verifyTableShape(tableShape, builder.getLoc())))
    return nullptr;
  Type type = graph::getElementType(input);
  if (graph::getTensorType(input).getNumElements() <=
      kMaxPreciseTerms / (outputs * resultParts))
    input = builder.convert<graph::CastOp>(input,
                                           builder.getOpBuilder().getF64Type());
  if (!input)
    return nullptr;
  Value table = buildTable(builder, tabulate(tableShape, options), tableShape,
                           graph::getElementType(input));

  ArrayRef<int64_t> extents = ArrayRef(shape).drop_back();
  input = builder.reshape(
      sliceAlong(builder, input, axis, 0, inputs),
      {ShapedType::getNumElements(extents.take_front(axis)), inputs,
       ShapedType::getNumElements(extents.drop_front(axis + 1)), parts});
  shape[axis] = outputs;
  shape.back() = resultParts;
  Value sums = buildEinsum(builder, "aibp,ipoq->aobq", {input, table});
  return builder.convert<graph::CastOp>(builder.reshape(sums, shape), type);
}

Value buildFrames(graph::Builder &builder, Value input, int64_t length,
                  int64_t step) {
  ArrayRef<int64_t> shape = getShape(input);
  if (shape.size() != 3 || length < 1 || length > shape[1] || step < 1) {
    emitError(builder.getLoc())
        << "cannot cut " << formatShape(shape) << " into frames of " << length
        << " in steps of " << step;
    return nullptr;
  }
  Value starts =
      buildPositions(builder, (shape[1] - length) / step + 1, 1, step);
  if (!starts)
    return nullptr;
  return gatherAlong(
      builder, input, 1,
      builder.binary<graph::AddOp>(starts, buildPositions(builder, length)));
}

} // namespace mlir::precast
