#include "compiler/import/decompose/Quantization.h"

#include "compiler/import/decompose/Decompositions.h"
#include "dialects/graph/Constants.h"

namespace mlir::precast {

using namespace graph;

static int64_t countElements(Value value) {
  return getTensorType(value).getNumElements();
}

/// Checks the parameters against `input`, and normalizes their axis.
static FailureOr<QuantizationParameters>
normalize(QuantizationParameters parameters, Value input, Type storageType,
          Location loc) {
  if (!storageType.isInteger(8) && !storageType.isInteger(16) &&
      !storageType.isSignlessInteger(32))
    return emitError(loc) << "cannot store quantized values as " << storageType;
  Value scale = parameters.scale;
  if (parameters.zeroPoint &&
      countElements(parameters.zeroPoint) != countElements(scale))
    return emitError(loc)
           << "expected a zero point for each scale, found shapes "
           << formatShape(getShape(parameters.zeroPoint)) << " and "
           << formatShape(getShape(scale));
  if (countElements(scale) == 1)
    return QuantizationParameters{scale, parameters.zeroPoint};

  Shape expected(getShape(input));
  FailureOr<int64_t> axis =
      normalizeAxis(parameters.axis, expected.size(), loc);
  if (failed(axis))
    return failure();
  parameters.axis = *axis;
  if (parameters.blockSize > 0)
    expected[*axis] = llvm::divideCeil(expected[*axis], parameters.blockSize);
  else
    expected = {expected[*axis]};
  if (parameters.blockSize < 0 || getShape(scale) != ArrayRef(expected))
    return emitError(loc) << "expected scales of shape "
                          << formatShape(expected) << ", found "
                          << formatShape(getShape(scale));
  return parameters;
}

/// Null unless the parameters are constants that a type can hold.
static Type matchEncoding(graph::Builder &builder,
                          const QuantizationParameters &parameters,
                          Type storageType) {
  OpBuilder &types = builder.getOpBuilder();
  if (parameters.blockSize > 0 || countElements(parameters.scale) == 0)
    return nullptr;
  FailureOr<ConstantData> scaleData =
      evaluate(builder.convert<CastOp>(parameters.scale, types.getF32Type()));
  if (failed(scaleData) ||
      !llvm::all_of(scaleData->getValues<float>(), [](float scale) {
        return std::isnormal(scale) && scale > 0;
      }))
    return nullptr;
  SmallVector<double> scales(scaleData->getValues<float>());
  SmallVector<int64_t> zeroPoints(scales.size());
  if (parameters.zeroPoint) {
    FailureOr<ConstantData> data = evaluate(
        builder.convert<CastOp>(parameters.zeroPoint, types.getI64Type()));
    if (failed(data) || getElementType(parameters.zeroPoint) != storageType)
      return nullptr;
    llvm::copy(data->getValues<int64_t>(), zeroPoints.begin());
  }

  unsigned bits = storageType.getIntOrFloatBitWidth();
  bool isSigned = !storageType.isUnsignedInteger();
  unsigned flags = isSigned ? quant::QuantizationFlags::Signed : 0;
  int64_t min =
      quant::QuantizedType::getDefaultMinimumForInteger(isSigned, bits);
  int64_t max =
      quant::QuantizedType::getDefaultMaximumForInteger(isSigned, bits);
  if (scales.size() == 1)
    return quant::UniformQuantizedType::get(flags, types.getIntegerType(bits),
                                            types.getF32Type(), scales[0],
                                            zeroPoints[0], min, max);
  return quant::UniformQuantizedPerAxisType::get(
      flags, types.getIntegerType(bits), types.getF32Type(), scales, zeroPoints,
      parameters.axis, min, max);
}

/// A scale or a zero point in f32, under a shape that broadcasts to `input`.
static Value spread(graph::Builder &builder, Value parameter, Value input,
                    const QuantizationParameters &parameters) {
  parameter =
      builder.convert<CastOp>(parameter, builder.getOpBuilder().getF32Type());
  if (countElements(parameter) == 1)
    return builder.reshape(parameter, {});
  int64_t extent = getShape(input)[parameters.axis];
  if (parameters.blockSize == 0) {
    Shape shape(getShape(input).size(), 1);
    shape[parameters.axis] = extent;
    return builder.reshape(parameter, shape);
  }
  auto blocks = llvm::map_to_vector(llvm::seq(extent), [&](int64_t index) {
    return index / parameters.blockSize;
  });
  return builder.create<GatherOp>(
      builder.reshape(parameter, getShape(parameters.scale)),
      builder.indices(blocks, extent), parameters.axis);
}

Value buildQuantize(graph::Builder &builder, Value input,
                    const QuantizationParameters &given, Type storageType) {
  if (!input)
    return nullptr;
  auto parameters = normalize(given, input, storageType, builder.getLoc());
  if (failed(parameters))
    return nullptr;
  Value real =
      builder.convert<CastOp>(input, builder.getOpBuilder().getF32Type());
  if (Type encoding = matchEncoding(builder, *parameters, storageType))
    return builder.convert<CastOp>(builder.convert<QuantizeOp>(real, encoding),
                                   storageType);

  real = builder.binary<DivOp>(
      real, spread(builder, parameters->scale, input, *parameters));
  real = builder.create<MathOp>(real, MathFunction::Round);
  if (parameters->zeroPoint)
    real = builder.binary<AddOp>(
        real, spread(builder, parameters->zeroPoint, input, *parameters));
  // This saturates.
  return builder.convert<CastOp>(real, storageType);
}

Value buildDequantize(graph::Builder &builder, Value input,
                      const QuantizationParameters &given) {
  Type storageType = getElementType(input);
  auto parameters = normalize(given, input, storageType, builder.getLoc());
  if (failed(parameters))
    return nullptr;
  Type f32 = builder.getOpBuilder().getF32Type();
  if (Type encoding = matchEncoding(builder, *parameters, storageType))
    return builder.convert<DequantizeOp>(
        builder.convert<CastOp>(input, encoding), f32);

  Value real = builder.convert<CastOp>(input, f32);
  if (parameters->zeroPoint)
    real = builder.binary<SubOp>(
        real, spread(builder, parameters->zeroPoint, input, *parameters));
  return builder.binary<MulOp>(
      real, spread(builder, parameters->scale, input, *parameters));
}

} // namespace mlir::precast
