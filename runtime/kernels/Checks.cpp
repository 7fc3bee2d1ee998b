#include "runtime/kernels/Checks.h"

#include <algorithm>

namespace precast::kernels {

Status checkCount(const char *what, size_t found, size_t expected) {
  if (expected != Signature::kAny && found != expected)
    return invalid("expected {} {}, found {}", expected, what, found);
  return {};
}

Status checkSignature(const KernelCall &call, const Signature &signature) {
  size_t inputs = call.inputs.size();
  PRECAST_RETURN_IF_ERROR(
      checkCount("inputs", inputs,
                 std::clamp(inputs, signature.minInputs, signature.maxInputs)));
  PRECAST_RETURN_IF_ERROR(
      checkCount("outputs", call.outputs.size(), signature.outputs));
  PRECAST_RETURN_IF_ERROR(checkCount("ints", call.ints.size(), signature.ints));
  PRECAST_RETURN_IF_ERROR(
      checkCount("floats", call.floats.size(), signature.floats));
  PRECAST_RETURN_IF_ERROR(
      checkCount("registers to read", call.reads.size(), signature.reads));
  return checkCount("registers to write", call.writes.size(), signature.writes);
}

Status checkAxis(int64_t axis, const Tensor &tensor) {
  if (axis < 0 || axis >= tensor.rank)
    return invalid("axis {} is out of range for rank {}", axis, tensor.rank);
  return {};
}

Status checkRank(const char *role, const Tensor &tensor, size_t rank) {
  if (tensor.rank != rank)
    return invalid("the {} must have rank {}, found shape {}", role, rank,
                   tensor.getShape());
  return {};
}

Status checkShape(const char *role, const Tensor &tensor,
                  Span<const int64_t> shape) {
  Span<const int64_t> found = tensor.getShape();
  if (!std::equal(shape.begin(), shape.end(), found.begin(), found.end()))
    return invalid("the {} must have shape {}, found {}", role, shape, found);
  return {};
}

Status checkType(const char *role, const Tensor &tensor, ElementType type) {
  if (tensor.type != type)
    return invalid("the {} must be {}, found {}", role, getInfo(type).name,
                   getInfo(tensor.type).name);
  return {};
}

Status checkWholeByte(const char *role, const Tensor &tensor) {
  if (!isWholeByte(tensor.type))
    return invalid("the {} cannot have the packed type {}", role,
                   getInfo(tensor.type).name);
  return {};
}

Status checkBroadcast(const Tensor &lhs, const Tensor &rhs,
                      const Tensor &output, size_t count) {
  bool matches = lhs.rank == output.rank && rhs.rank == output.rank;
  for (size_t axis = 0; matches && axis < count; ++axis) {
    int64_t left = lhs.extents[axis];
    int64_t right = rhs.extents[axis];
    matches = (left == right || left == 1 || right == 1) &&
              output.extents[axis] == (left == 1 ? right : left);
  }
  if (!matches)
    return invalid("shapes {} and {} do not broadcast to {}", lhs.getShape(),
                   rhs.getShape(), output.getShape());
  return {};
}

Status checkEncoding(const char *role, const Tensor &tensor) {
  if (!tensor.isQuantized())
    return invalid("the {} must be quantized, found plain {}", role,
                   getInfo(tensor.type).name);
  if (isWholeByte(tensor.type) && !isNarrowInteger(tensor.type) &&
      tensor.type != ElementType::I32)
    return invalid("the {} cannot be quantized as {}", role,
                   getInfo(tensor.type).name);

  const auto &[scales, zeroPoints, axis] = tensor.quantization;
  if (axis != -1)
    PRECAST_RETURN_IF_ERROR(checkAxis(axis, tensor));
  uint64_t count = axis == -1 ? 1 : tensor.extents[axis];
  if (scales.size() != count || zeroPoints.size() != count)
    return invalid("the {} needs {} scales and zero points, found {} and {}",
                   role, count, scales.size(), zeroPoints.size());

  for (float scale : scales)
    if (!__builtin_isfinite(scale) || scale <= 0)
      return invalid("the {} has a scale that is not positive and finite",
                     role);
  StoredRange range = getStoredRange(tensor.type);
  for (int32_t zeroPoint : zeroPoints)
    if (zeroPoint < range.lowest || zeroPoint > range.highest)
      return invalid("the {} has zero point {}, which is not a value of {}",
                     role, zeroPoint, getInfo(tensor.type).name);
  return {};
}

static Status checkEncodingAxis(const char *role, const Tensor &tensor,
                                int32_t axis) {
  if (tensor.quantization.axis != -1 && tensor.quantization.axis != axis)
    return invalid("the {} cannot be quantized along axis {}", role,
                   tensor.quantization.axis);
  return {};
}

Status checkNarrowEncoding(const char *role, const Tensor &tensor) {
  PRECAST_RETURN_IF_ERROR(checkEncoding(role, tensor));
  if (!isNarrowInteger(tensor.type))
    return invalid("the {} must have 8 or 16 bits, found {}", role,
                   getInfo(tensor.type).name);
  return checkEncodingAxis(role, tensor, -1);
}

Status checkReal(const char *role, const Tensor &tensor) {
  if (tensor.isQuantized())
    return invalid("the {} is quantized, but the output is not", role);
  return checkType(role, tensor, ElementType::F32);
}

Status checkActivations(const Tensor &input, const Tensor &output) {
  if (!output.isQuantized()) {
    PRECAST_RETURN_IF_ERROR(checkReal("input", input));
    return checkReal("output", output);
  }
  PRECAST_RETURN_IF_ERROR(checkNarrowEncoding("input", input));
  return checkNarrowEncoding("output", output);
}

Status checkNumbersOrActivations(const Tensor &input, const Tensor &output) {
  if (input.isQuantized() || output.isQuantized())
    return checkActivations(input, output);
  if (!isNumber(input.type))
    return invalid("there is no arithmetic on {}", getInfo(input.type).name);
  return checkType("input", input, output.type);
}

static bool isPerTensor(const runtime::Quantization &encoding) {
  return encoding.axis == -1 && !encoding.scales.empty() &&
         !encoding.zeroPoints.empty();
}

Status checkPlainNumbers(const Tensor &input, const Tensor &output) {
  if (input.isQuantized() || output.isQuantized())
    return invalid("expected plain values, found quantized ones");
  return checkNumbersOrActivations(input, output);
}

Status checkIndexType(const Tensor &indices) {
  if (indices.type != ElementType::I32 && indices.type != ElementType::I64)
    return invalid("the indices must be int32 or int64, found {}",
                   getInfo(indices.type).name);
  return {};
}

Status checkSameStorage(const Tensor &input, const Tensor &output) {
  PRECAST_RETURN_IF_ERROR(checkWholeByte("input", input));
  return checkSameEncoding(input, output);
}

Status checkSameEncoding(const Tensor &input, const Tensor &output) {
  PRECAST_RETURN_IF_ERROR(checkType("output", output, input.type));
  const runtime::Quantization &from = input.quantization;
  const runtime::Quantization &to = output.quantization;
  if (isPerTensor(from) && isPerTensor(to) &&
      (from.scales[0] != to.scales[0] ||
       from.zeroPoints[0] != to.zeroPoints[0]))
    return invalid("the input and the output must share an encoding");
  return {};
}

static Status checkBias(const Tensor &bias, int64_t channels,
                        bool isQuantized) {
  PRECAST_RETURN_IF_ERROR(checkShape("bias", bias, {&channels, 1}));
  if (!isQuantized)
    return checkReal("bias", bias);
  for (int32_t zeroPoint : bias.quantization.zeroPoints)
    if (zeroPoint != 0)
      return invalid("the bias must have zero point 0, found {}", zeroPoint);
  return checkType("bias", bias, ElementType::I32);
}

static Status checkQuantizedWeights(const Tensor &weights, int32_t axis) {
  const char *role = "second input";
  PRECAST_RETURN_IF_ERROR(checkEncoding(role, weights));
  if (getInfo(weights.type).bits > 16)
    return invalid("the {} must have 4 to 16 bits, found {}", role,
                   getInfo(weights.type).name);
  return checkEncodingAxis(role, weights, axis);
}

Status checkContraction(const KernelCall &call, uint32_t channelAxis,
                        int64_t depth) {
  // This many products of 16-bit values, and a bias, still fit in an int64.
  constexpr int64_t kMaxQuantizedDepth = int64_t(1) << 30;

  const Tensor &weights = call.inputs[1];
  const Tensor &output = call.outputs[0];
  bool isQuantized = call.inputs[0].isQuantized();
  PRECAST_RETURN_IF_ERROR(isQuantized && !output.isQuantized() &&
                                  output.type == ElementType::I32
                              ? checkNarrowEncoding("input", call.inputs[0])
                              : checkActivations(call.inputs[0], output));
  if (isQuantized || weights.isQuantized())
    PRECAST_RETURN_IF_ERROR(checkQuantizedWeights(weights, channelAxis));
  else if (weights.type != ElementType::F16)
    PRECAST_RETURN_IF_ERROR(checkReal("second input", weights));
  if (isQuantized && depth > kMaxQuantizedDepth)
    return invalid("a sum of {} quantized products could overflow", depth);
  if (call.inputs.size() == 2)
    return {};
  return checkBias(call.inputs[2], weights.extents[channelAxis], isQuantized);
}

} // namespace precast::kernels
