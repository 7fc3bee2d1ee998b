// The kernels that call libm, in double precision. Their last bits may differ
// between devices, so they are never quantized.

#include "runtime/kernels/Attributes.h"
#include "runtime/kernels/Kernels.h"
#include "runtime/kernels/Pointwise.h"

#include <iterator>
#include <math.h>

namespace precast::kernels {
namespace {

/// Indexed by MathFunction.
using RealFunction = double (*)(double);
constexpr RealFunction kFunctions[] = {
    fabs, floor, ceil, nearbyint, sqrt, exp,  expm1, log,  log1p, erf,   sin,
    cos,  tan,   asin, acos,      atan, sinh, cosh,  tanh, asinh, acosh, atanh};
static_assert(std::size(kFunctions) == size_t(MathFunction::Count));

Status checkMath(const KernelCall &call) {
  PRECAST_RETURN_IF_ERROR(checkSignature(call, {1, 1, 1}));
  PRECAST_RETURN_IF_ERROR(checkChoice(call.ints[0], MathFunction::Count));
  PRECAST_RETURN_IF_ERROR(checkPlainNumbers(call.inputs[0], call.outputs[0]));
  if (!isFloat(call.inputs[0].type))
    return invalid("expected float32 or float64, found {}",
                   getInfo(call.inputs[0].type).name);
  return checkPointwiseShapes(call);
}

Status runMath(const KernelCall &call) {
  RealFunction function = kFunctions[call.ints[0]];
  auto map = [&](auto element) {
    using T = decltype(element);
    const T *input = getData<T>(call.inputs[0]);
    T *output = getData<T>(call.outputs[0]);
    for (int64_t i = 0, e = getElementCount(call.outputs[0]); i < e; ++i)
      output[i] = static_cast<T>(function(input[i]));
  };
  call.outputs[0].type == ElementType::F32 ? map(float()) : map(double());
  return {};
}

Status checkPair(const KernelCall &call) {
  PRECAST_RETURN_IF_ERROR(checkSignature(call, {2, 2}));
  for (const Tensor &input : call.inputs)
    PRECAST_RETURN_IF_ERROR(checkPlainNumbers(input, call.outputs[0]));
  return checkPointwiseShapes(call);
}

/// Wraps on overflow, and truncates a negative power.
template <typename T>
T raiseInteger(T base, T exponent) {
  if constexpr (std::is_signed_v<T>)
    if (exponent < 0 && base != 1 && base != -1)
      return 0;
  uint64_t result = 1;
  // NOLINTNEXTLINE(bugprone-signed-char-misuse): int8 is a number.
  uint64_t power = base, bits = exponent;
  for (; bits != 0; bits >>= 1, power *= power)
    if (bits & 1)
      result *= power;
  return static_cast<T>(result);
}

Status runPow(const KernelCall &call) {
  visitNumber(call.outputs[0].type, [&](auto element) {
    using T = decltype(element);
    if constexpr (std::is_integral_v<T>)
      mapPairs<T>(call, raiseInteger<T>);
    else
      mapPairs<T>(call, [](double base, double exponent) {
        return pow(base, exponent);
      });
  });
  return {};
}

Status runRem(const KernelCall &call) {
  bool dividedByZero = false;
  visitNumber(call.outputs[0].type, [&](auto element) {
    using T = decltype(element);
    if constexpr (std::is_integral_v<T>)
      mapPairs<T>(call, [&](T lhs, T rhs) -> T {
        dividedByZero |= rhs == 0;
        // The least integer's quotient by -1 would overflow.
        bool isMinusOne = std::is_signed_v<T> && rhs == static_cast<T>(-1);
        return rhs == 0 || isMinusOne ? 0 : lhs % rhs;
      });
    else
      mapPairs<T>(call, [](double lhs, double rhs) { return fmod(lhs, rhs); });
  });
  if (dividedByZero)
    return Status(StatusCode::RunFailed, "an integer was divided by zero");
  return {};
}

} // namespace

const runtime::Kernel kMath = {"math", checkMath, runMath};
const runtime::Kernel kPow = {"pow", checkPair, runPow};
const runtime::Kernel kRem = {"rem", checkPair, runRem};

} // namespace precast::kernels
