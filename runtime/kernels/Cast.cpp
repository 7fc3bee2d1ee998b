// Every element passes through the widest type of its kind, which holds it
// exactly. That takes three loops for each type rather than one for each pair.

#include "runtime/kernels/Cast.h"

#include "runtime/kernels/Checks.h"
#include "runtime/kernels/Kernels.h"
#include "runtime/kernels/ShortFloat.h"
#include "runtime/kernels/Staging.h"

namespace precast::kernels {
namespace {

/// A file may hold any byte where a bool belongs; `bool` may not.
struct StoredBool {
  uint8_t byte;
};

template <typename Visitor>
void visitWholeByte(ElementType type, Visitor visit) {
  if (type == ElementType::F16)
    visit(Float16());
  else if (type == ElementType::BF16)
    visit(BFloat16());
  else if (type == ElementType::Bool)
    visit(StoredBool());
  else
    visitNumber(type, visit);
}

template <typename T>
auto widen(T value) {
  if constexpr (std::is_same_v<T, StoredBool>)
    return uint64_t(value.byte != 0);
  else if constexpr (!std::is_arithmetic_v<T>)
    return value.toDouble();
  else if constexpr (std::is_floating_point_v<T>)
    return double(value);
  else if constexpr (std::is_signed_v<T>)
    return int64_t(value);
  else
    return uint64_t(value);
}

template <typename T, typename Wide>
T narrow(Wide value) {
  if constexpr (std::is_same_v<T, StoredBool>)
    return {value != 0};
  else if constexpr (!std::is_arithmetic_v<T>)
    return T::fromDouble(static_cast<double>(value));
  else if constexpr (std::is_floating_point_v<Wide>)
    return convertFromDouble<T>(value);
  else
    return static_cast<T>(value);
}

template <typename Wide>
void storeNarrowed(const Wide *values, ElementType type, void *target,
                   Run run) {
  visitWholeByte(type, [&](auto element) {
    using T = decltype(element);
    T *elements = static_cast<T *>(target) + run.offset;
    for (int64_t i = 0, e = run.count; i < e; ++i)
      elements[i] = narrow<T>(values[i]);
  });
}

Status checkCast(const KernelCall &call) {
  PRECAST_RETURN_IF_ERROR(checkSignature(call, {}));
  return checkShape("output", call.outputs[0], call.inputs[0].getShape());
}

void *locate(const Tensor &tensor, int64_t element) {
  return getData<char>(tensor) + element * getElementBytes(tensor.type);
}

void castPacked(const Tensor &input, const Tensor &output, Run run) {
  int8_t values[kRunLength];
  if (isWholeByte(input.type))
    castElements(input.type, locate(input, run.offset), ElementType::I8, values,
                 run.count);
  else
    loadCentered(input, run, 0, values);
  if (isWholeByte(output.type))
    return castElements(ElementType::I8, values, output.type,
                        locate(output, run.offset), run.count);
  for (int64_t i = 0; i < run.count; ++i)
    appendNibble(output.data, run.offset + i, values[i]);
}

Status runCast(const KernelCall &call) {
  const Tensor &input = call.inputs[0];
  const Tensor &output = call.outputs[0];
  if (isWholeByte(input.type) && isWholeByte(output.type))
    castElements(input.type, input.data, output.type, output.data,
                 getElementCount(output));
  else
    forEachPiece(getElementCount(output), [&](int64_t first, int64_t count) {
      castPacked(input, output, {first, count});
    });
  return {};
}

} // namespace

void castElements(ElementType sourceType, const void *source,
                  ElementType targetType, void *target, int64_t count) {
  visitWholeByte(sourceType, [&](auto element) {
    const auto *elements = static_cast<const decltype(element) *>(source);
    forEachPiece(count, [&](int64_t first, int64_t length) {
      decltype(widen(element)) values[kRunLength];
      for (int64_t i = 0; i < length; ++i)
        values[i] = widen(elements[first + i]);
      storeNarrowed(values, targetType, target, {first, length});
    });
  });
}

void fillWithCast(const Tensor &tensor, ElementType type, const void *value) {
  visitWholeByte(tensor.type, [&](auto element) {
    castElements(type, value, tensor.type, &element, 1);
    std::fill_n(getData<decltype(element)>(tensor), getElementCount(tensor),
                element);
  });
}

const runtime::Kernel kCast = {"cast", checkCast, runCast};

} // namespace precast::kernels
