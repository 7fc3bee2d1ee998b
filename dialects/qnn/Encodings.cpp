#include "dialects/qnn/Encodings.h"

#include "dialects/qnn/QnnOps.h"
#include "runtime/backends/qnn/DataTypes.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::precast::qnn {

using graph::Encoding;

namespace {
struct FixedResult {
  StringRef opName;
  unsigned bits;
  /// The scale is one over this.
  int32_t stepsInOne;
  /// Counted from the lowest stored value.
  int32_t zeroPoint;

  float getScale() const { return 1.0f / stepsInOne; }
};
} // namespace

static constexpr FixedResult kFixedResults[] = {
    {SigmoidOp::getOperationName(), 8, 256, 0},
    {SigmoidOp::getOperationName(), 16, 65536, 0},
    {NeuronOp::getOperationName(), 8, 256, 0},
    {NeuronOp::getOperationName(), 16, 65536, 0},
    {SoftmaxOp::getOperationName(), 8, 255, 0},
    {SoftmaxOp::getOperationName(), 16, 65535, 0},
    {TanhOp::getOperationName(), 16, 32768, 32768},
};

/// Allows for a product of scales that was rounded in another precision.
static constexpr float kBiasScaleTolerance = 1e-6f;

static unsigned getBits(Type elementType) {
  return graph::getStorageType(elementType).getIntOrFloatBitWidth();
}

static bool isNarrow(Type elementType) {
  return getBits(elementType) == 8 || getBits(elementType) == 16;
}

bool isValidTensor(Type type) {
  if (!graph::isValidTensor(type))
    return false;
  auto tensor = cast<RankedTensorType>(type);
  Type element = tensor.getElementType();
  return runtime::qnn::findDataType(*graph::getRuntimeType(element),
                                    isa<quant::QuantizedType>(element) ||
                                        graph::isPacked(element)) &&
         llvm::all_of(tensor.getShape(), [](int64_t extent) {
           return extent >= 1 && extent <= kMaxExtent;
         });
}

bool isNarrowFixedPoint(Type elementType) {
  return isa<quant::UniformQuantizedType>(elementType) && isNarrow(elementType);
}

bool isSameEncoding(Type lhs, Type rhs) {
  Encoding left = Encoding::get(lhs);
  Encoding right = Encoding::get(rhs);
  return graph::getStorageType(lhs) == graph::getStorageType(rhs) &&
         left.scales == right.scales && left.zeroPoints == right.zeroPoints;
}

static const FixedResult *findFixedResult(StringRef opName, unsigned bits) {
  for (const FixedResult &rule : kFixedResults)
    if (rule.opName == opName && rule.bits == bits)
      return &rule;
  return nullptr;
}

quant::UniformQuantizedType getFixedEncoding(StringRef opName,
                                             Type storageType) {
  const FixedResult *rule = findFixedResult(opName, getBits(storageType));
  if (!rule)
    return nullptr;
  int32_t lowest =
      storageType.isUnsignedInteger() ? 0 : llvm::minIntN(rule->bits);
  return cast<quant::UniformQuantizedType>(
      Encoding{{rule->getScale()}, {lowest + rule->zeroPoint}}.toType(
          storageType));
}

Objection checkFixedEncoding(StringRef opName, Value result) {
  const FixedResult *rule =
      findFixedResult(opName, getBits(graph::getElementType(result)));
  if (!rule || !graph::isQuantized(result))
    return std::nullopt;
  Encoding found = Encoding::get(result);
  int64_t zeroPoint = found.lowest + rule->zeroPoint;
  if (found.getScale() == rule->getScale() && found.getZeroPoint() == zeroPoint)
    return std::nullopt;
  return llvm::formatv("the NPU fixes the result's scale at 1/{0} and its zero "
                       "point at {1}, found {2:e} and {3}",
                       rule->stepsInOne, zeroPoint, found.getScale(),
                       found.getZeroPoint());
}

static Objection checkBiasEncoding(Value input, Value weights, Value bias) {
  Encoding encoding = Encoding::get(bias);
  if (!graph::isQuantized(bias) ||
      !graph::getStorageType(graph::getElementType(bias))
           .isSignlessInteger(32) ||
      llvm::any_of(encoding.zeroPoints, [](int32_t zero) { return zero != 0; }))
    return "the bias must be signed 32-bit fixed-point with zero point 0";

  float inputScale = Encoding::get(input).getScale();
  Encoding weightEncoding = Encoding::get(weights);
  for (int64_t channel : llvm::seq(graph::getShape(bias).front())) {
    float expected = inputScale * weightEncoding.getScale(channel);
    float found = encoding.getScale(channel);
    if (std::abs(found - expected) > expected * kBiasScaleTolerance)
      return llvm::formatv("the bias scale of channel {0} must be the input's "
                           "times the weights', {1:e}, found {2:e}",
                           channel, expected, found);
  }
  return std::nullopt;
}

Objection checkWeightEncodings(Value input, Value weights, Value bias,
                               int64_t channelAxis) {
  // Scales for blocks are not in the type, and do not decide the bias's.
  if (!graph::isQuantized(weights))
    return std::nullopt;
  if (getBits(graph::getElementType(weights)) > 16)
    return "the weights must have 4, 8 or 16 bits";
  if (int32_t axis = Encoding::get(weights).axis;
      axis >= 0 && axis != channelAxis)
    return llvm::formatv("the weights' scales must follow their output "
                         "channels, on axis {0}, found axis {1}",
                         channelAxis, axis);
  return bias ? checkBiasEncoding(input, weights, bias) : std::nullopt;
}

} // namespace mlir::precast::qnn
