#include "runtime/backends/qnn/sim/HelperKernels.h"

#include "runtime/kernels/Cast.h"
#include "runtime/kernels/Checks.h"
#include "runtime/kernels/LoopNest.h"

#include <algorithm>
#include <cmath>

namespace precast::runtime::qnn {

namespace {

using kernels::getData;

Status accept(const KernelCall &) { return {}; }

Status runFill(const KernelCall &call) {
  if (call.ints.empty())
    kernels::fillWithCast(call.outputs[0], ElementType::F32,
                          call.floats.data());
  else
    kernels::fillWithCast(call.outputs[0], ElementType::I64, call.ints.data());
  return {};
}

Status runKeepLowBits(const KernelCall &call) {
  const Tensor &output = call.outputs[0];
  uint64_t mask = (uint64_t(1) << call.ints[0]) - 1;
  uint64_t sign =
      getInfo(output.type).kind == ElementKind::Signed ? mask / 2 + 1 : 0;
  kernels::visitBits(output.type, [&](auto element) {
    using T = decltype(element);
    for (int64_t i = 0, e = getElementCount(output); i < e; ++i)
      getData<T>(output)[i] = static_cast<T>(
          ((getData<T>(call.inputs[0])[i] & mask) ^ sign) - sign);
  });
  return {};
}

Status runExpandBlocks(const KernelCall &call) {
  const auto *input = getData<int8_t>(call.inputs[0]);
  const auto *multipliers = getData<uint8_t>(call.inputs[1]);
  auto *output = getData<int16_t>(call.outputs[0]);
  kernels::AxisSplit split(call.inputs[0], call.ints[0]);
  int64_t blocks = call.inputs[1].extents[1];
  int64_t blockSize = split.outer * split.inner / blocks;
  for (int64_t outer = 0; outer < split.outer; ++outer)
    for (int64_t channel = 0; channel < split.extent; ++channel)
      for (int64_t inner = 0; inner < split.inner; ++inner) {
        int64_t block = (outer * split.inner + inner) / blockSize;
        *output++ = static_cast<int16_t>(*input++ *
                                         multipliers[channel * blocks + block]);
      }
  return {};
}

Status runCheckIndices(const KernelCall &call) {
  for (int64_t i = 0, e = getElementCount(call.inputs[0]); i < e; ++i)
    if (int64_t index = kernels::loadIndex(call.inputs[0], i);
        index < 0 || index >= call.ints[0])
      return kernels::indexOutOfRange(index, call.ints[0]);
  return {};
}

Status runFlattenIndices(const KernelCall &call) {
  const Tensor &indices = call.inputs[0];
  int64_t depth = indices.extents[indices.rank - 1];
  int64_t sliceSize =
      getElementCount(call.ints.slice(depth, call.ints.size() - depth));
  auto *output = getData<int64_t>(call.outputs[0]);
  for (int64_t row = 0, e = getElementCount(indices); row < e; row += depth) {
    int64_t slice = 0;
    for (int64_t axis = 0; axis < depth; ++axis) {
      int64_t index = kernels::loadIndex(indices, row + axis);
      if (index < 0 || index >= call.ints[axis])
        return kernels::indexOutOfRange(index, call.ints[axis]);
      slice = slice * call.ints[axis] + index;
    }
    for (int64_t i = 0; i < sliceSize; ++i)
      *output++ = slice * sliceSize + i;
  }
  return {};
}

Status runPadIndices(const KernelCall &call) {
  auto scheme = static_cast<PadScheme>(call.ints[0]);
  int64_t last = call.ints[2] - 1;
  int64_t repeatsEdge = scheme == PadScheme::Symmetric ? 1 : 0;
  for (int64_t i = 0, e = getElementCount(call.outputs[0]); i < e; ++i) {
    int64_t index = i - call.ints[1];
    if (scheme != PadScheme::Edge && index < 0)
      index = -index - repeatsEdge;
    else if (scheme != PadScheme::Edge && index > last)
      index = 2 * last - index + repeatsEdge;
    getData<int64_t>(call.outputs[0])[i] = std::clamp<int64_t>(index, 0, last);
  }
  return {};
}

/// Dividing last keeps a position exact where it is whole, or a half.
double findPosition(Sampling sampling, double index, double from, double to) {
  if (sampling == Sampling::AlignCorners)
    return to == 1 ? 0 : index * (from - 1) / (to - 1);
  if (sampling == Sampling::HalfPixel)
    return (index + 0.5) * from / to - 0.5;
  return index * from / to;
}

Status runSamplePositions(const KernelCall &call) {
  auto sampling = static_cast<Sampling>(call.ints[0]);
  auto sample = static_cast<Sample>(call.ints[1]);
  auto from = static_cast<double>(call.ints[2]);
  const Tensor &output = call.outputs[0];
  for (int64_t i = 0, e = getElementCount(output); i < e; ++i) {
    double position =
        std::clamp(findPosition(sampling, i, from, e), 0.0, from - 1);
    double whole = std::floor(position);
    if (sample == Sample::Upper)
      whole = std::ceil(position);
    else if (sample == Sample::Nearest && sampling != Sampling::Asymmetric)
      whole = std::round(position);
    if (sample == Sample::Fraction)
      getData<float>(output)[i] = static_cast<float>(position - whole);
    else
      getData<int64_t>(output)[i] = static_cast<int64_t>(whole);
  }
  return {};
}

} // namespace

const Kernel kFill = {"fill", accept, runFill};
const Kernel kKeepLowBits = {"keep_low_bits", accept, runKeepLowBits};
const Kernel kExpandBlocks = {"expand_blocks", accept, runExpandBlocks};
const Kernel kCheckIndices = {"check_indices", accept, runCheckIndices};
const Kernel kFlattenIndices = {"flatten_indices", accept, runFlattenIndices};
const Kernel kPadIndices = {"pad_indices", accept, runPadIndices};
const Kernel kSamplePositions = {"sample_positions", accept,
                                 runSamplePositions};

} // namespace precast::runtime::qnn
