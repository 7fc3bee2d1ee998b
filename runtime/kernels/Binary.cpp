// Elementwise ops of two operands, with broadcasting.

#include "runtime/kernels/Arithmetic.h"
#include "runtime/kernels/Checks.h"
#include "runtime/kernels/Combine.h"
#include "runtime/kernels/Kernels.h"
#include "runtime/kernels/LoopNest.h"
#include "runtime/kernels/Staging.h"

namespace precast::kernels {
namespace {

enum class Op { Add, Sub, Mul, Div, Max, Min };

template <typename T>
T divide(T lhs, T rhs, bool &dividedByZero) {
  if constexpr (std::is_integral_v<T>) {
    if (rhs == 0) {
      dividedByZero = true;
      return 0;
    }
    if (std::is_signed_v<T> && rhs == static_cast<T>(-1))
      return static_cast<T>(0 - static_cast<Wrapping<T>>(lhs));
  }
  return static_cast<T>(lhs / rhs);
}

template <Op Kind, typename T>
T apply(T lhs, T rhs, bool &dividedByZero) {
  switch (Kind) {
  case Op::Add:
    return static_cast<T>(Wrapping<T>(lhs) + Wrapping<T>(rhs));
  case Op::Sub:
    return static_cast<T>(Wrapping<T>(lhs) - Wrapping<T>(rhs));
  case Op::Mul:
    return static_cast<T>(Wrapping<T>(lhs) * Wrapping<T>(rhs));
  case Op::Div:
    return divide(lhs, rhs, dividedByZero);
  case Op::Max:
    return getMaximum(lhs, rhs);
  case Op::Min:
    break;
  }
  return getMinimum(lhs, rhs);
}

/// Calls `visit` with the runs of lhs, rhs and the output for each longest
/// row. An input's stride is 1, or 0 where it is broadcast.
template <typename Visitor>
void forEachRow(const KernelCall &call, Visitor visit) {
  const Tensor &output = call.outputs[0];
  Strides lhs = getBroadcastStrides(call.inputs[0]);
  Strides rhs = getBroadcastStrides(call.inputs[1]);
  Strides result = getBroadcastStrides(output);
  LoopNest<3> nest;
  for (size_t axis = 0; axis < output.rank; ++axis)
    nest.addLoop(output.extents[axis], {lhs[axis], rhs[axis], result[axis]});
  LoopNest<3>::Loop row = nest.takeInnermost();
  nest.forEach([&](const LoopNest<3>::Offsets &offsets) {
    visit(Run{offsets[0], row.extent, row.strides[0]},
          Run{offsets[1], row.extent, row.strides[1]},
          Run{offsets[2], row.extent});
  });
}

template <Op Kind, typename T>
void runPlain(const KernelCall &call, bool &dividedByZero) {
  forEachRow(call, [&](Run lhsRun, Run rhsRun, Run outputRun) {
    const T *lhs = getData<T>(call.inputs[0]) + lhsRun.offset;
    const T *rhs = getData<T>(call.inputs[1]) + rhsRun.offset;
    T *output = getData<T>(call.outputs[0]) + outputRun.offset;
    if (lhsRun.stride == 0) {
      T repeated = *lhs;
      for (int64_t i = 0; i < outputRun.count; ++i)
        output[i] = apply<Kind>(repeated, rhs[i], dividedByZero);
    } else if (rhsRun.stride == 0) {
      T repeated = *rhs;
      for (int64_t i = 0; i < outputRun.count; ++i)
        output[i] = apply<Kind>(lhs[i], repeated, dividedByZero);
    } else {
      for (int64_t i = 0; i < outputRun.count; ++i)
        output[i] = apply<Kind>(lhs[i], rhs[i], dividedByZero);
    }
  });
}

/// From centered operands to the centered result, before rounding.
template <Op Kind>
float applyQuantized(float lhs, float lhsScale, float rhs, float rhsScale,
                     float outputScale) {
  bool unused = false;
  // Both factors are exact, so their f32 product is the integer one, rounded.
  if (Kind == Op::Mul)
    return (lhs * rhs) * getProductRescale(lhsScale, rhsScale, outputScale);
  if (Kind == Op::Add || Kind == Op::Sub)
    return apply<Kind>(lhs * getRescale(lhsScale, outputScale),
                       rhs * getRescale(rhsScale, outputScale), unused);
  return apply<Kind>(lhs * lhsScale, rhs * rhsScale, unused) / outputScale;
}

template <Op Kind>
void runQuantized(const KernelCall &call) {
  float lhsScale = getScale(call.inputs[0]);
  float rhsScale = getScale(call.inputs[1]);
  float outputScale = getScale(call.outputs[0]);
  forEachRow(call, [&](Run lhsRun, Run rhsRun, Run outputRun) {
    forEachPiece(outputRun.count, [&](int64_t first, int64_t count) {
      auto getPiece = [&](Run run) {
        return Run{run.offset + first * run.stride, count, run.stride};
      };
      float lhs[kRunLength];
      float rhs[kRunLength];
      loadCentered(call.inputs[0], getPiece(lhsRun), lhs);
      loadCentered(call.inputs[1], getPiece(rhsRun), rhs);
      for (int64_t i = 0; i < count; ++i)
        lhs[i] = applyQuantized<Kind>(lhs[i], lhsScale, rhs[i], rhsScale,
                                      outputScale);
      storeCentered(call.outputs[0], getPiece(outputRun), lhs);
    });
  });
}

Status checkBinary(const KernelCall &call) {
  PRECAST_RETURN_IF_ERROR(checkSignature(call, {2, 2}));
  const Tensor &output = call.outputs[0];
  for (const Tensor &input : call.inputs)
    PRECAST_RETURN_IF_ERROR(checkNumbersOrActivations(input, output));
  return checkBroadcast(call.inputs[0], call.inputs[1], output, output.rank);
}

template <Op Kind>
Status runBinary(const KernelCall &call) {
  const Tensor &output = call.outputs[0];
  if (getElementCount(output) == 0)
    return {};
  if (output.isQuantized()) {
    runQuantized<Kind>(call);
    return {};
  }
  bool dividedByZero = false;
  visitNumber(output.type, [&](auto element) {
    runPlain<Kind, decltype(element)>(call, dividedByZero);
  });
  if (dividedByZero)
    return Status(StatusCode::RunFailed, "an integer was divided by zero");
  return {};
}

} // namespace

const runtime::Kernel kAdd = {"add", checkBinary, runBinary<Op::Add>};
const runtime::Kernel kSub = {"sub", checkBinary, runBinary<Op::Sub>};
const runtime::Kernel kMul = {"mul", checkBinary, runBinary<Op::Mul>};
const runtime::Kernel kDiv = {"div", checkBinary, runBinary<Op::Div>};
const runtime::Kernel kMax = {"max", checkBinary, runBinary<Op::Max>};
const runtime::Kernel kMin = {"min", checkBinary, runBinary<Op::Min>};

} // namespace precast::kernels
