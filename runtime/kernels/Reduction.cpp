// Ops that sum along axes. Sums are doubles, which are exact for quantized
// values and keep long f32 sums accurate.

#include "runtime/kernels/Checks.h"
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

Status checkReduceMean(const KernelCall &call) {
  PRECAST_RETURN_IF_ERROR(checkSignature(call, {1, 1, Signature::kAny}));
  Tensor reduced = call.inputs[0];
  int64_t previous = -1;
  for (int64_t axis : call.ints) {
    PRECAST_RETURN_IF_ERROR(checkAxis(axis, reduced));
    if (axis <= previous)
      return invalid("the axes must ascend, found {}", call.ints);
    reduced.extents[axis] = 1;
    previous = axis;
  }
  PRECAST_RETURN_IF_ERROR(checkActivations(call.inputs[0], call.outputs[0]));
  return checkShape("output", call.outputs[0], reduced.getShape());
}

Status runReduceMean(const KernelCall &call) {
  const Tensor &input = call.inputs[0];
  const Tensor &output = call.outputs[0];
  if (getElementCount(output) == 0)
    return {};

  Strides inputStrides = getStrides(input);
  Strides outputStrides = getStrides(output);
  LoopNest<2> kept;
  LoopNest<1> reduced;
  for (size_t axis = 0; axis < input.rank; ++axis) {
    int64_t extent = input.extents[axis];
    if (output.extents[axis] == extent)
      kept.addLoop(extent, {inputStrides[axis], outputStrides[axis]});
    else
      reduced.addLoop(extent, {inputStrides[axis]});
  }

  int64_t terms = getElementCount(input) / getElementCount(output);
  LoopNest<2>::Loop row = kept.takeInnermost();
  int64_t stride = row.strides[0];
  kept.forEach([&](const LoopNest<2>::Offsets &start) {
    forEachPiece(row.extent, [&](int64_t first, int64_t count) {
      double sums[kRunLength] = {};
      reduced.forEach([&](const LoopNest<1>::Offsets &term) {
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
const runtime::Kernel kReduceMean = {"reduce_mean", checkReduceMean,
                                     runReduceMean};

} // namespace precast::kernels
