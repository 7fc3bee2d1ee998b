#include "compiler/import/decompose/Quantization.h"

#include "compiler/import/decompose/Expr.h"
#include "dialects/graph/Constants.h"

namespace mlir::precast {

using namespace graph;

/// Checks the parameters against `input`, and normalizes their axis.
static FailureOr<QuantizationParameters>
normalize(QuantizationParameters parameters, Value input, Type storageType,
          Location loc) {
  if (!storageType.isInteger(4) && !storageType.isInteger(8) &&
      !storageType.isInteger(16) && !storageType.isSignlessInteger(32))
    return emitError(loc) << "cannot store quantized values as " << storageType;
  Value scale = parameters.scale;
  if (parameters.zeroPoint &&
      getElementCount(parameters.zeroPoint) != getElementCount(scale))
    return emitError(loc)
           << "expected a zero point for each scale, found shapes "
           << formatShape(getShape(parameters.zeroPoint)) << " and "
           << formatShape(getShape(scale));
  if (getElementCount(scale) == 1)
    return QuantizationParameters{scale, parameters.zeroPoint, 0, 0,
                                  parameters.precision};

  Extents expected = getExtents(input);
  FailureOr<int64_t> axis =
      normalizeAxis(parameters.axis, expected.size(), loc);
  if (failed(axis))
    return failure();
  parameters.axis = *axis;
  if (parameters.blockSize > 0)
    expected[*axis] = ceilDiv(expected[*axis], parameters.blockSize);
  else
    expected = {expected[*axis]};
  if (parameters.blockSize < 0 || graph::varies(scale) ||
      getExtents(scale) != expected)
    return emitError(loc) << "expected scales of shape "
                          << formatShape(expected) << ", found "
                          << formatShape(getShape(scale));
  return parameters;
}

Type matchEncoding(graph::Builder &builder,
                   const QuantizationParameters &parameters, Type storageType) {
  OpBuilder &types = builder.getOpBuilder();
  if (parameters.blockSize > 0 || getElementCount(parameters.scale) == 0)
    return nullptr;
  FailureOr<ConstantData> scaleData =
      evaluate(builder.convert<CastOp>(parameters.scale, types.getF32Type()));
  if (failed(scaleData) ||
      !llvm::all_of(scaleData->getValues<float>(), [](float scale) {
        return std::isnormal(scale) && scale > 0;
      }))
    return nullptr;
  Encoding encoding;
  llvm::append_range(encoding.scales, scaleData->getValues<float>());
  encoding.zeroPoints.resize(encoding.scales.size());
  encoding.axis = encoding.scales.size() == 1 ? -1 : parameters.axis;
  if (parameters.zeroPoint) {
    FailureOr<ConstantData> data = evaluate(
        builder.convert<CastOp>(parameters.zeroPoint, types.getI32Type()));
    if (failed(data) || getElementType(parameters.zeroPoint) != storageType)
      return nullptr;
    llvm::copy(data->getValues<int32_t>(), encoding.zeroPoints.begin());
  }
  return encoding.toType(storageType);
}

/// A scale or a zero point in f32, under a shape that broadcasts to `input`.
static Value spread(graph::Builder &builder, Value parameter, Value input,
                    const QuantizationParameters &parameters) {
  parameter =
      builder.convert<CastOp>(parameter, builder.getOpBuilder().getF32Type());
  if (getElementCount(parameter) == 1)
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
  Type precision = parameters->precision;
  bool dividesInF32 = !precision || precision.isF32();
  if (Type encoding = matchEncoding(builder, *parameters, storageType);
      encoding && dividesInF32 && !isPacked(storageType))
    return builder.convert<CastOp>(builder.convert<QuantizeOp>(real, encoding),
                                   storageType);

  auto round = [&](Value value) {
    return dividesInF32 ? value
                        : builder.convert<CastOp>(
                              builder.convert<CastOp>(value, precision),
                              builder.getOpBuilder().getF32Type());
  };
  real = round(real);
  real = round(builder.binary<DivOp>(
      real, round(spread(builder, parameters->scale, input, *parameters))));
  real = builder.create<MathOp>(real, MathFunction::Round);
  if (parameters->zeroPoint)
    real = builder.binary<AddOp>(
        real, spread(builder, parameters->zeroPoint, input, *parameters));
  // A cast saturates, unless it is to 4 bits.
  if (isPacked(storageType))
    real = storageType.isUnsignedInteger() ? builder.clamp(real, 0, 15)
                                           : builder.clamp(real, -8, 7);
  return builder.convert<CastOp>(real, storageType);
}

static Value buildBlocks(graph::Builder &builder, Value input,
                         const QuantizationParameters &parameters) {
  Type f32 = builder.getOpBuilder().getF32Type();
  Value zeroPoints =
      builder.reshape(parameters.zeroPoint, getShape(parameters.scale));
  if (zeroPoints && getElementType(zeroPoints) != getElementType(input))
    zeroPoints = builder.convert<CastOp>(zeroPoints, f32);
  Shape block(getShape(input).size(), 1);
  block[parameters.axis] = parameters.blockSize;
  return builder.dequantizeBlocks(
      input, builder.convert<CastOp>(parameters.scale, f32), zeroPoints, block);
}

Value buildDequantize(graph::Builder &builder, Value input,
                      const QuantizationParameters &given) {
  Type storageType = getElementType(input);
  auto parameters = normalize(given, input, storageType, builder.getLoc());
  if (failed(parameters))
    return nullptr;
  Type f32 = builder.getOpBuilder().getF32Type();
  if (parameters->blockSize > 0 && !storageType.isInteger(32))
    return buildBlocks(builder, input, *parameters);
  if (isPacked(storageType) && !getConstantAttr(input)) {
    input = builder.getStoredValues(input);
    parameters->zeroPoint = builder.getStoredValues(parameters->zeroPoint);
    storageType = getElementType(input);
  }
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

FailureOr<DynamicallyQuantized> buildDynamicQuantize(graph::Builder &builder,
                                                     Value input) {
  if (!getElementType(input).isF32())
    return emitError(builder.getLoc()) << "expected float32";
  auto axes = llvm::to_vector(llvm::seq<int64_t>(getShape(input).size()));
  auto findExtreme = [&](Combiner kind) {
    return builder.reshape(builder.create<ReduceOp>(input, kind, axes), {});
  };
  Expr min(builder, builder.clamp(findExtreme(Combiner::Min), -INFINITY, 0));
  Expr max(builder, builder.clamp(findExtreme(Combiner::Max), 0, INFINITY));
  Expr scale = (max - min) / 255;
  scale = select(isEqual(scale, 0), scale.scalar(1), scale);
  if (!scale)
    return failure();
  Type byte = builder.getOpBuilder().getIntegerType(8, /*isSigned=*/false);
  Value zeroPoint = buildQuantize(builder, 0 - min, {scale, nullptr}, byte);
  return DynamicallyQuantized{
      buildQuantize(builder, input, {scale, zeroPoint}, byte), scale,
      zeroPoint};
}

} // namespace mlir::precast
