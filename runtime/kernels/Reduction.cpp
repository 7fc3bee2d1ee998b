// Ops that reduce along axes. Floats and quantized values total in doubles,
// which are exact for the latter and keep long f32 sums accurate.

#include "runtime/kernels/Checks.h"
#include "runtime/kernels/Combine.h"
#include "runtime/kernels/Exponential.h"
#include "runtime/kernels/Kernels.h"
#include "runtime/kernels/LoopNest.h"
#include "runtime/kernels/Staging.h"

namespace precast::kernels {
namespace {

Status checkSoftmax(const KernelCall &call) {
  PRECAST_RETURN_IF_ERROR(checkSignature(call, {1, 1, 1}));
  PRECAST_RETURN_IF_ERROR(checkAxis(call.ints[0], call.inputs[0]));
  PRECAST_RETURN_IF_ERROR(checkActivations(call.inputs[0], call.outputs[0]));
  return checkShape("output", call.outputs[0], call.inputs[0].getShape());
}

/// A quantized output cannot hold the exponentials between passes, so they are
/// computed twice.
void normalizeLine(const Tensor &input, const Tensor &output, Run line) {
  float values[kRunLength];
  auto forEachLoadedPiece = [&](auto visit) {
    forEachPiece(line.count, [&](int64_t first, int64_t count) {
      Run piece = {line.offset + first * line.stride, count, line.stride};
      loadReal(input, piece, values);
      visit(piece);
    });
  };

  float greatest = -std::numeric_limits<float>::infinity();
  forEachLoadedPiece([&](Run piece) {
    for (int64_t i = 0; i < piece.count; ++i)
      greatest = getMaximum(greatest, values[i]);
  });
  double sum = 0;
  forEachLoadedPiece([&](Run piece) {
    for (int64_t i = 0; i < piece.count; ++i)
      values[i] = exponential(values[i] - greatest);
    for (int64_t i = 0; i < piece.count; ++i)
      sum += values[i];
  });
  forEachLoadedPiece([&](Run piece) {
    for (int64_t i = 0; i < piece.count; ++i)
      values[i] = exponential(values[i] - greatest) / static_cast<float>(sum);
    storeReal(output, piece, values);
  });
}

Status runSoftmax(const KernelCall &call) {
  if (getElementCount(call.outputs[0]) == 0)
    return {};
  AxisSplit split(call.inputs[0], call.ints[0]);
  for (int64_t outer = 0; outer < split.outer; ++outer)
    for (int64_t inner = 0; inner < split.inner; ++inner)
      normalizeLine(call.inputs[0], call.outputs[0],
                    {outer * split.extent * split.inner + inner, split.extent,
                     split.inner});
  return {};
}

Status checkReducedShape(const KernelCall &call, Span<const int64_t> axes) {
  Tensor reduced = call.inputs[0];
  int64_t previous = -1;
  for (int64_t axis : axes) {
    PRECAST_RETURN_IF_ERROR(checkAxis(axis, reduced));
    if (axis <= previous)
      return invalid("the axes must ascend, found {}", axes);
    reduced.extents[axis] = 1;
    previous = axis;
  }
  return checkShape("output", call.outputs[0], reduced.getShape());
}

struct ReductionLoops {
  ReductionLoops(const Tensor &input, const Tensor &output) {
    Strides inputStrides = getBroadcastStrides(input);
    Strides outputStrides = getBroadcastStrides(output);
    for (size_t axis = 0; axis < input.rank; ++axis) {
      int64_t extent = input.extents[axis];
      if (output.extents[axis] == extent)
        kept.addLoop(extent, {inputStrides[axis], outputStrides[axis]});
      else
        reduced.addLoop(extent, {inputStrides[axis]});
    }
  }

  /// Over the input and the output.
  LoopNest<2> kept;
  LoopNest<1> reduced;
};

Status checkReduce(const KernelCall &call) {
  PRECAST_RETURN_IF_ERROR(checkSignature(call, {1, 1, Signature::kAny}));
  if (call.ints.empty())
    return invalid("expected a combiner");
  PRECAST_RETURN_IF_ERROR(checkChoice(call.ints[0], Combiner::Replace));
  PRECAST_RETURN_IF_ERROR(checkPlainNumbers(call.inputs[0], call.outputs[0]));
  return checkReducedShape(call, call.ints.slice(1, call.ints.size() - 1));
}

Status runReduce(const KernelCall &call) {
  auto combiner = static_cast<Combiner>(call.ints[0]);
  ReductionLoops loops(call.inputs[0], call.outputs[0]);
  visitNumber(call.outputs[0].type, [&](auto element) {
    using T = decltype(element);
    const T *input = getData<T>(call.inputs[0]);
    loops.kept.forEach([&](const LoopNest<2>::Offsets &start) {
      auto total = getIdentity<Total<T>>(combiner);
      loops.reduced.forEach([&](const LoopNest<1>::Offsets &term) {
        total = combine<Total<T>>(combiner, total, input[start[0] + term[0]]);
      });
      getData<T>(call.outputs[0])[start[1]] = static_cast<T>(total);
    });
  });
  return {};
}

Status checkCumSum(const KernelCall &call) {
  PRECAST_RETURN_IF_ERROR(checkSignature(call, {1, 1, 1}));
  PRECAST_RETURN_IF_ERROR(checkAxis(call.ints[0], call.inputs[0]));
  PRECAST_RETURN_IF_ERROR(checkPlainNumbers(call.inputs[0], call.outputs[0]));
  return checkShape("output", call.outputs[0], call.inputs[0].getShape());
}

Status runCumSum(const KernelCall &call) {
  if (getElementCount(call.outputs[0]) == 0)
    return {};
  AxisSplit split(call.inputs[0], call.ints[0]);
  visitNumber(call.outputs[0].type, [&](auto element) {
    using T = decltype(element);
    for (int64_t outer = 0; outer < split.outer; ++outer)
      for (int64_t inner = 0; inner < split.inner; ++inner) {
        Total<T> total = 0;
        for (int64_t index = 0; index < split.extent; ++index) {
          int64_t at = (outer * split.extent + index) * split.inner + inner;
          total = combine<Total<T>>(Combiner::Add, total,
                                    getData<T>(call.inputs[0])[at]);
          getData<T>(call.outputs[0])[at] = static_cast<T>(total);
        }
      }
  });
  return {};
}

Status checkReduceMean(const KernelCall &call) {
  PRECAST_RETURN_IF_ERROR(checkSignature(call, {1, 1, Signature::kAny}));
  PRECAST_RETURN_IF_ERROR(checkActivations(call.inputs[0], call.outputs[0]));
  return checkReducedShape(call, call.ints);
}

Status runReduceMean(const KernelCall &call) {
  const Tensor &input = call.inputs[0];
  const Tensor &output = call.outputs[0];
  if (getElementCount(output) == 0)
    return {};

  ReductionLoops loops(input, output);
  LoopNest<2> &kept = loops.kept;
  int64_t terms = getElementCount(input) / getElementCount(output);
  LoopNest<2>::Loop row = kept.takeInnermost();
  int64_t stride = row.strides[0];
  kept.forEach([&](const LoopNest<2>::Offsets &start) {
    forEachPiece(row.extent, [&](int64_t first, int64_t count) {
      double sums[kRunLength] = {};
      loops.reduced.forEach([&](const LoopNest<1>::Offsets &term) {
        float values[kRunLength];
        int64_t offset = start[0] + first * stride + term[0];
        loadCentered(input, {offset, count, stride}, values);
        for (int64_t i = 0; i < count; ++i)
          sums[i] += values[i];
      });
      storeMeans(input, output, {start[1] + first, count}, sums, terms);
    });
  });
  return {};
}

} // namespace

const runtime::Kernel kSoftmax = {"softmax", checkSoftmax, runSoftmax};
const runtime::Kernel kReduce = {"reduce", checkReduce, runReduce};
const runtime::Kernel kCumSum = {"cum_sum", checkCumSum, runCumSum};
const runtime::Kernel kReduceMean = {"reduce_mean", checkReduceMean,
                                     runReduceMean};

} // namespace precast::kernels
