// Comparisons, selection, and operations on bits.

#include "runtime/kernels/Attributes.h"
#include "runtime/kernels/Kernels.h"
#include "runtime/kernels/Pointwise.h"

namespace precast::kernels {
namespace {

Status checkCompare(const KernelCall &call) {
  PRECAST_RETURN_IF_ERROR(checkSignature(call, {2, 2, 1}));
  PRECAST_RETURN_IF_ERROR(checkChoice(call.ints[0], Comparison::Count));
  PRECAST_RETURN_IF_ERROR(checkPlainNumbers(call.inputs[0], call.inputs[1]));
  PRECAST_RETURN_IF_ERROR(
      checkType("output", call.outputs[0], ElementType::Bool));
  return checkPointwiseShapes(call);
}

Status runCompare(const KernelCall &call) {
  auto comparison = static_cast<Comparison>(call.ints[0]);
  bool ifLess = comparison != Comparison::Equal;
  bool ifEqual = comparison != Comparison::Less;
  visitNumber(call.inputs[0].type, [&](auto element) {
    mapPairs<decltype(element), uint8_t>(call, [&](auto lhs, auto rhs) {
      return (ifLess && lhs < rhs) || (ifEqual && lhs == rhs);
    });
  });
  return {};
}

Status checkSelect(const KernelCall &call) {
  PRECAST_RETURN_IF_ERROR(checkSignature(call, {3, 3}));
  PRECAST_RETURN_IF_ERROR(
      checkType("condition", call.inputs[0], ElementType::Bool));
  PRECAST_RETURN_IF_ERROR(checkSameStorage(call.inputs[1], call.outputs[0]));
  PRECAST_RETURN_IF_ERROR(checkSameStorage(call.inputs[2], call.outputs[0]));
  return checkPointwiseShapes(call);
}

Status runSelect(const KernelCall &call) {
  visitBits(call.outputs[0].type, [&](auto element) {
    using T = decltype(element);
    const auto *condition = getData<uint8_t>(call.inputs[0]);
    const T *ifTrue = getData<T>(call.inputs[1]);
    const T *ifFalse = getData<T>(call.inputs[2]);
    T *output = getData<T>(call.outputs[0]);
    forEachElement<3>(call, [&](const auto &at) {
      output[at[3]] = condition[at[0]] ? ifTrue[at[1]] : ifFalse[at[2]];
    });
  });
  return {};
}

Status checkBitwise(const KernelCall &call) {
  PRECAST_RETURN_IF_ERROR(checkSignature(call, {2, 2, 1}));
  PRECAST_RETURN_IF_ERROR(checkChoice(call.ints[0], BitOperation::Count));
  const Tensor &output = call.outputs[0];
  bool shifts = static_cast<BitOperation>(call.ints[0]) > BitOperation::Xor;
  if (isFloat(output.type) || output.isQuantized() ||
      (shifts && output.type == ElementType::Bool))
    return invalid("expected plain integers, found {}",
                   getInfo(output.type).name);
  for (const Tensor &input : call.inputs)
    PRECAST_RETURN_IF_ERROR(checkSameStorage(input, output));
  return checkPointwiseShapes(call);
}

/// `T` is unsigned, and `isSigned` says how to read it.
template <typename T>
T applyToBits(BitOperation operation, T lhs, T rhs, bool isSigned) {
  constexpr unsigned bits = std::numeric_limits<T>::digits;
  switch (operation) {
  case BitOperation::And:
    return lhs & rhs;
  case BitOperation::Or:
    return lhs | rhs;
  case BitOperation::Xor:
    return lhs ^ rhs;
  case BitOperation::ShiftLeft:
    return rhs < bits ? static_cast<T>(uint64_t(lhs) << rhs) : 0;
  default:
    T sign = isSigned && lhs >> (bits - 1) ? std::numeric_limits<T>::max() : 0;
    return (rhs < bits ? (lhs ^ sign) >> rhs : 0) ^ sign;
  }
}

Status runBitwise(const KernelCall &call) {
  auto operation = static_cast<BitOperation>(call.ints[0]);
  ElementKind kind = getInfo(call.outputs[0].type).kind;
  visitBits(call.outputs[0].type, [&](auto element) {
    using T = decltype(element);
    mapPairs<T>(call, [&](T lhs, T rhs) {
      // Any byte but zero is true.
      if (kind == ElementKind::Bool)
        return applyToBits<T>(operation, lhs != 0, rhs != 0, false);
      return applyToBits(operation, lhs, rhs, kind == ElementKind::Signed);
    });
  });
  return {};
}

} // namespace

const runtime::Kernel kCompare = {"compare", checkCompare, runCompare};
const runtime::Kernel kSelect = {"select", checkSelect, runSelect};
const runtime::Kernel kBitwise = {"bitwise", checkBitwise, runBitwise};

} // namespace precast::kernels
