#include "compiler/quantize/QuantizedLayers.h"

#include "dialects/graph/Constants.h"

namespace mlir::precast {

using namespace graph;

namespace {
/// A layer's operands, on their way to its new form.
struct Operands {
  /// The same op over these, with the bias if there is one.
  Value apply(Value weights, Type type) const {
    SmallVector<Value, 3> all = {input, weights};
    if (bias)
      all.push_back(bias);
    return builder.retype(layer.getOp(), all, type);
  }
  Value addBias(Value sums) const {
    return bias ? builder.binary<AddOp>(sums, bias) : sums;
  }
  Value scalar(float value) const { return builder.constant(value, {}); }
  Value row(ArrayRef<float> values) const {
    return builder.constant(values, values.size());
  }
  Type getF32() const { return builder.getOpBuilder().getF32Type(); }

  /// The exact sums of products of a quantized input, as floats.
  Value sum(Value stored, const RoundedWeights &weights) const {
    Value sums = builder.retype(
        layer.getOp(), {stored, NarrowWeights::getEncoded(builder, weights)},
        builder.getOpBuilder().getI32Type());
    return builder.convert<CastOp>(sums, getF32());
  }

  graph::Builder &builder;
  Layer layer;
  Value input, bias;
};
} // namespace

/// Puts the bias in the units of the sums, which may widen the weights' scales.
static LogicalResult encodeBias(Operands &operands, RoundedWeights &weights) {
  graph::Builder &builder = operands.builder;
  float inputScale = Encoding::get(operands.input).getScale();
  FailureOr<ConstantData> bias =
      operands.bias ? evaluate(operands.bias) : ConstantData();
  if (failed(bias))
    return failure();
  weights = NarrowWeights::makeRoomFor(bias->getValues<float>(), inputScale,
                                       std::move(weights));
  Encoding sums = Encoding::get(NarrowWeights::getEncoded(builder, weights))
                      .ofSums(inputScale, operands.layer.getColumns());
  operands.bias = builder.convert<QuantizeOp>(
      operands.bias, sums.toType(builder.getOpBuilder().getI32Type()));
  return success();
}

static Value buildInteger(Operands operands, RoundedWeights weights,
                          Type result) {
  graph::Builder &builder = operands.builder;
  if (!result) {
    float inputScale = Encoding::get(operands.input).getScale();
    auto scales = llvm::map_to_vector(
        weights.scales, [&](float scale) { return scale * inputScale; });
    return operands.addBias(builder.binary<MulOp>(
        operands.sum(operands.input, weights), operands.row(scales)));
  }
  if (failed(encodeBias(operands, weights)))
    return nullptr;
  return operands.apply(NarrowWeights::getEncoded(builder, weights), result);
}

/// The real values of the weights as a matrix, or as its transpose.
static Value dequantizeMatrix(graph::Builder &builder,
                              const RoundedWeights &weights, bool transposed) {
  Value values = builder.constant(weights.values);
  int64_t columns = getShape(values).back();
  int64_t rows = getElementCount(values) / columns;
  int64_t group = weights.format.groupSize;
  Shape block = {group == 0 ? rows : std::min(group, rows), 1};
  Value matrix = builder.reshape(values, {rows, columns});
  Value scales = NarrowWeights::getScales(builder, weights);
  if (transposed) {
    matrix = builder.transposeMatrices(matrix);
    scales = builder.transposeMatrices(scales);
    std::swap(block[0], block[1]);
  }
  return builder.dequantizeBlocks(
      builder.convert<CastOp>(
          matrix, builder.getOpBuilder().getIntegerType(weights.format.bits)),
      scales, nullptr, block);
}

static Value buildSimulated(Operands operands, RoundedWeights weights,
                            Type result) {
  graph::Builder &builder = operands.builder;
  if (result && failed(encodeBias(operands, weights)))
    return nullptr;
  for (Value *operand : {&operands.input, &operands.bias})
    if (*operand && isQuantized(*operand))
      *operand = builder.convert<DequantizeOp>(*operand, operands.getF32());
  Value real =
      isa<MatMulOp>(operands.layer.getOp()) && !operands.layer.isBatched()
          ? builder.reshape(
                dequantizeMatrix(builder, weights, /*transposed=*/false),
                getShape(operands.layer.getWeights()))
          : builder.convert<DequantizeOp>(
                NarrowWeights::getEncoded(builder, weights), operands.getF32());
  Value sums = operands.apply(real, operands.getF32());
  return result ? builder.convert<QuantizeOp>(sums, result) : sums;
}

/// Each row is rounded between its own least and greatest values, so no token
/// depends on another, nor on padding.
static Value buildWithTokenScales(const Operands &operands,
                                  const RoundedWeights &weights) {
  constexpr int32_t kHighest = 255, kMiddle = 128;
  graph::Builder &builder = operands.builder;
  int64_t axis = getShape(operands.input).size() - 1;
  Value least =
      builder.create<ReduceOp>(operands.input, Combiner::Min, ArrayRef(axis));
  Value greatest =
      builder.create<ReduceOp>(operands.input, Combiner::Max, ArrayRef(axis));
  Value step = builder.binary<MulOp>(builder.binary<SubOp>(greatest, least),
                                     operands.scalar(1.0f / kHighest));
  step = builder.clamp(step, kMinScale, INFINITY);
  Value middle = builder.binary<AddOp>(
      least, builder.binary<MulOp>(step, operands.scalar(kMiddle)));
  Type byte = Encoding{{1}, {kMiddle}}.toType(
      builder.getOpBuilder().getIntegerType(8, /*isSigned=*/false));
  Value stored = builder.convert<QuantizeOp>(
      builder.binary<DivOp>(builder.binary<SubOp>(operands.input, middle),
                            step),
      byte);

  // The input is stored * step + middle, and the middle meets every weight.
  FailureOr<ConstantData> data = evaluate(weights.values, builder.getLoc());
  if (failed(data))
    return nullptr;
  std::vector<float> totals(operands.layer.getColumns());
  for (ArrayRef<int8_t> rest = data->getValues<int8_t>(); !rest.empty();
       rest = rest.drop_front(totals.size()))
    for (auto [total, value] : llvm::zip(totals, rest))
      total += value;
  Value sums = builder.binary<MulOp>(operands.sum(stored, weights), step);
  sums = builder.binary<AddOp>(
      sums, builder.binary<MulOp>(middle, operands.row(totals)));
  return operands.addBias(
      builder.binary<MulOp>(sums, operands.row(weights.scales)));
}

static Value buildWithFloatInput(const Operands &operands,
                                 const RoundedWeights &weights,
                                 bool mayRoundInput) {
  graph::Builder &builder = operands.builder;
  if (weights.format.groupSize == 0)
    return operands.apply(NarrowWeights::getEncoded(builder, weights),
                          operands.getF32());
  int64_t rows = operands.layer.getRows();
  Value matrix = builder.convert<CastOp>(
      builder.reshape(builder.constant(weights.values),
                      {rows, operands.layer.getColumns()}),
      builder.getOpBuilder().getIntegerType(weights.format.bits));
  Value product = builder.create<BlockMatMulOp>(
      operands.input, matrix, NarrowWeights::getScales(builder, weights),
      Value(), std::min(weights.format.groupSize, rows), mayRoundInput);
  // They say why it has a float input.
  if (auto op = product ? product.getDefiningOp<BlockMatMulOp>() : nullptr)
    op->setDiscardableAttrs(
        operands.layer.getOp()->getDiscardableAttrDictionary());
  return operands.addBias(product);
}

Value buildLayer(graph::Builder &builder, Layer layer, Value input,
                 const OpPlan &plan, LayerRecipe recipe, NarrowWeights &narrow,
                 Form form) {
  // A fixed encoding is for the input as it comes.
  if (recipe.dividesInput && isQuantized(input))
    recipe = {{}, false, recipe.outputFactors, std::nullopt};
  Operands operands{builder, layer, input, recipe.adjustBias(layer, builder)};
  // It fuses with the op that makes the input, so it takes that op's name.
  if (recipe.dividesInput)
    operands.input =
        graph::Builder(builder.getOpBuilder(), input.getLoc())
            .binary<MulOp>(input, builder.binary<DivOp>(
                                      operands.scalar(1),
                                      operands.row(recipe.inputFactors)));

  Value real = recipe.adjustWeights(layer, builder);
  std::optional<RoundedWeights> &weights = recipe.rounded;
  if (!weights || !(weights->format == plan.weights))
    weights = plan.weights.bits <= 8 ? narrow.round(real, plan.weights)
                                     : std::nullopt;
  if (!weights) {
    Value halves = plan.weights.bits == 16 && form == Form::Integer
                       ? NarrowWeights::toHalves(builder, real)
                       : nullptr;
    if (isQuantized(input))
      return emitError(builder.getLoc(),
                       "its weights are too large to be quantized"),
             nullptr;
    return operands.apply(halves ? halves : real, operands.getF32());
  }

  if (!weights->biasCorrection.empty())
    operands.bias = operands.addBias(operands.row(weights->biasCorrection));
  if (form == Form::Simulated)
    return buildSimulated(operands, *weights, plan.result);
  if (isQuantized(input))
    return buildInteger(operands, *weights, plan.result);
  return plan.scalesTokens
             ? buildWithTokenScales(operands, *weights)
             : buildWithFloatInput(operands, *weights, plan.mayRoundInput);
}

Value buildTableLookup(graph::Builder &builder, GatherOp lookup,
                       WeightFormat format, NarrowWeights &narrow, Form form) {
  Type f32 = builder.getOpBuilder().getF32Type();
  auto pick = [&](Value table) {
    return builder.create<GatherOp>(table, lookup.getIndices(), 0);
  };
  if (format.bits > 8) {
    Value halves = format.bits == 16 && form == Form::Integer
                       ? NarrowWeights::toHalves(builder, lookup.getInput())
                       : nullptr;
    return halves ? builder.convert<CastOp>(pick(halves), f32) : lookup;
  }
  // A row of the table is what a column is to a layer.
  std::optional<RoundedWeights> columns =
      narrow.round(builder.transposeMatrices(lookup.getInput()), format);
  if (!columns)
    return lookup;
  if (form == Form::Simulated)
    return pick(dequantizeMatrix(builder, *columns, /*transposed=*/true));
  Value stored = pick(builder.convert<CastOp>(
      builder.transposeMatrices(builder.constant(columns->values)),
      builder.getOpBuilder().getIntegerType(format.bits)));
  Value scales =
      builder.transposeMatrices(NarrowWeights::getScales(builder, *columns));
  if (format.groupSize == 0)
    return builder.binary<MulOp>(builder.convert<CastOp>(stored, f32),
                                 pick(scales));
  // The scales of groups are chosen among the values that this type has.
  Type bf16 = builder.getOpBuilder().getBF16Type();
  scales =
      builder.convert<CastOp>(pick(builder.convert<CastOp>(scales, bf16)), f32);
  Shape block(getShape(lookup).size(), 1);
  block.back() = format.groupSize;
  return builder.dequantizeBlocks(stored, scales, nullptr, block);
}

} // namespace mlir::precast
