#include "runtime/kernels/Checks.h"
#include "runtime/kernels/Contraction.h"
#include "runtime/kernels/Kernels.h"
#include "runtime/kernels/Window.h"

namespace precast::kernels {
namespace {

Span<const int64_t> getWindowSizes(const Tensor &filter) {
  return filter.getShape().slice(0, filter.rank - 2);
}

Span<const int64_t> getWindowAttributes(const KernelCall &call) {
  return call.ints.slice(1, call.ints.size() - 1);
}

int64_t getGroupInputs(const Tensor &filter) {
  return filter.extents[filter.rank - 2];
}

/// The number of products in each result.
int64_t getDepth(const Tensor &filter) {
  return runtime::getElementCount(filter.getShape().slice(0, filter.rank - 1));
}

Status checkConv(const KernelCall &call) {
  PRECAST_RETURN_IF_ERROR(checkSignature(call, {2, 3, Signature::kAny}));
  const Tensor &input = call.inputs[0];
  const Tensor &filter = call.inputs[1];
  const Tensor &output = call.outputs[0];
  PRECAST_RETURN_IF_ERROR(Window::checkInput(input));
  PRECAST_RETURN_IF_ERROR(checkRank("filter", filter, input.rank));
  PRECAST_RETURN_IF_ERROR(
      checkCount("ints", call.ints.size(), 1 + 4 * (input.rank - 2)));
  PRECAST_RETURN_IF_ERROR(Window::check(input, output, getWindowSizes(filter),
                                        getWindowAttributes(call),
                                        /*mayOverhang=*/false));
  int64_t groups = call.ints[0];
  if (groups < 1 || getChannels(filter) % groups != 0 ||
      runtime::checkedMul(groups, getGroupInputs(filter)) !=
          getChannels(input) ||
      getChannels(filter) != getChannels(output))
    return invalid("a filter of {} in {} groups cannot take {} channels to {}",
                   filter.getShape(), groups, getChannels(input),
                   getChannels(output));
  return checkContraction(call, filter.rank - 1, getDepth(filter));
}

/// Stages part of the windows at `placements`, with zeros for padding. Depth
/// runs over taps, and within each over the channels of one group.
template <typename Value>
void loadWindows(const KernelCall &call, const Window &window,
                 Span<const Placement> placements, int64_t group, int64_t first,
                 int64_t depth, Value (*rows)[kTileDepth]) {
  const Tensor &input = call.inputs[0];
  int64_t channels = getChannels(input);
  int64_t groupInputs = getGroupInputs(call.inputs[1]);
  int32_t zeroPoint = getZeroPoint(input);
  for (int64_t done = 0; done < depth;) {
    Point displacement = window.getDisplacement((first + done) / groupInputs);
    int64_t channel = (first + done) % groupInputs;
    int64_t count = std::min(groupInputs - channel, depth - done);
    channel += group * groupInputs;
    for (size_t row = 0; row < placements.size(); ++row) {
      int64_t pixel = window.findPixel(placements[row], displacement);
      if (pixel < 0)
        std::fill_n(rows[row] + done, count, 0);
      else
        loadCentered(input, {pixel * channels + channel, count}, zeroPoint,
                     rows[row] + done);
    }
    done += count;
  }
}

template <typename P>
void convolveGroups(const KernelCall &call, const Window &window) {
  int64_t groups = call.ints[0];
  int64_t channels = getChannels(call.outputs[0]);
  int64_t pixels = getElementCount(call.outputs[0]) / channels;
  RowBlock block = {};
  block.depth = getDepth(call.inputs[1]);
  block.columns = channels / groups;
  block.weightsDepthStride = block.outputRowStride = channels;
  block.weightsColumnStride = 1;

  forEachPiece<kTileRows>(pixels, [&](int64_t firstPixel, int64_t rowCount) {
    Placement placements[kTileRows];
    for (int64_t row = 0; row < rowCount; ++row)
      placements[row] = window.place(firstPixel + row);
    block.rows = rowCount;
    for (int64_t group = 0; group < groups; ++group) {
      block.firstChannel = block.weightsOffset = group * block.columns;
      block.outputOffset = firstPixel * channels + block.firstChannel;
      multiplyBlock<P>(
          call, block, [&](int64_t first, int64_t depth, auto *rows) {
            loadWindows(call, window,
                        {placements, static_cast<size_t>(rowCount)}, group,
                        first, depth, rows);
          });
    }
  });
}

/// With one channel to a group, the inner loop has to run across groups.
template <typename P>
void convolveDepthwise(const KernelCall &call, const Window &window) {
  using Partial = typename P::Partial;
  const Tensor &input = call.inputs[0];
  int64_t channels = getChannels(input);
  int64_t pixels = getElementCount(call.outputs[0]) / channels;
  for (int64_t pixel = 0; pixel < pixels; ++pixel) {
    Placement placement = window.place(pixel);
    forEachPiece(channels, [&](int64_t first, int64_t count) {
      typename P::Sum sums[kRunLength];
      std::fill_n(sums, count, 0);
      window.forEachTap(placement, [&](int64_t tap, int64_t inputPixel) {
        typename P::Value values[kRunLength];
        typename P::Value weights[kRunLength];
        loadCentered(input, {inputPixel * channels + first, count},
                     getZeroPoint(input), values);
        loadWeights(call.inputs[1], {tap * channels + first, count}, first,
                    weights);
        for (int64_t i = 0; i < count; ++i)
          sums[i] += Partial(values[i]) * Partial(weights[i]);
      });
      storeSums(call, {pixel * channels + first, count}, first, sums);
    });
  }
}

Status runConv(const KernelCall &call) {
  const Tensor &filter = call.inputs[1];
  if (getElementCount(call.outputs[0]) == 0)
    return {};
  Window window(call.inputs[0], call.outputs[0], getWindowSizes(filter),
                getWindowAttributes(call));
  bool isDepthwise =
      getGroupInputs(filter) == 1 && getChannels(filter) == call.ints[0];
  visitPrecision(call, [&](auto precision) {
    if (isDepthwise)
      convolveDepthwise<decltype(precision)>(call, window);
    else
      convolveGroups<decltype(precision)>(call, window);
  });
  return {};
}

} // namespace

const runtime::Kernel kConv = {"conv", checkConv, runConv};

} // namespace precast::kernels
