#include "runtime/kernels/Checks.h"
#include "runtime/kernels/Kernels.h"
#include "runtime/kernels/Staging.h"
#include "runtime/kernels/Window.h"

namespace precast::kernels {
namespace {

/// `flagCount` ints come before the window's sizes.
Status checkPool(const KernelCall &call, size_t flagCount) {
  PRECAST_RETURN_IF_ERROR(checkSignature(call, {1, 1, Signature::kAny}));
  const Tensor &input = call.inputs[0];
  const Tensor &output = call.outputs[0];
  PRECAST_RETURN_IF_ERROR(Window::checkInput(input));
  size_t spatial = input.rank - 2;
  PRECAST_RETURN_IF_ERROR(
      checkCount("ints", call.ints.size(), flagCount + 5 * spatial));
  PRECAST_RETURN_IF_ERROR(
      Window::check(input, output, call.ints.slice(flagCount, spatial),
                    call.ints.slice(flagCount + spatial, 4 * spatial),
                    /*mayOverhang=*/true));
  if (getChannels(output) != getChannels(input))
    return invalid("the output must have {} channels, found {}",
                   getChannels(input), getChannels(output));
  return checkActivations(input, output);
}

/// Folds the centered values of each window into `initial` with `combine`, and
/// hands each run of results to `finish`.
template <typename Accumulator, typename Combine, typename Finish>
void pool(const KernelCall &call, size_t flagCount, Accumulator initial,
          Combine combine, Finish finish) {
  const Tensor &input = call.inputs[0];
  const Tensor &output = call.outputs[0];
  if (getElementCount(output) == 0)
    return;
  size_t spatial = input.rank - 2;
  Window window(input, output, call.ints.slice(flagCount, spatial),
                call.ints.slice(flagCount + spatial, 4 * spatial));
  int64_t channels = getChannels(input);
  int64_t pixels = getElementCount(output) / channels;

  for (int64_t pixel = 0; pixel < pixels; ++pixel) {
    Placement placement = window.place(pixel);
    forEachPiece(channels, [&](int64_t first, int64_t count) {
      Accumulator results[kRunLength];
      std::fill_n(results, count, initial);
      window.forEachTap(placement, [&](int64_t, int64_t inputPixel) {
        float values[kRunLength];
        loadCentered(input, {inputPixel * channels + first, count}, values);
        for (int64_t i = 0; i < count; ++i)
          results[i] = combine(results[i], values[i]);
      });
      finish(window, placement, Run{pixel * channels + first, count}, results);
    });
  }
}

Status checkMaxPool(const KernelCall &call) {
  PRECAST_RETURN_IF_ERROR(checkPool(call, 0));
  return checkSameStorage(call.inputs[0], call.outputs[0]);
}

Status runMaxPool(const KernelCall &call) {
  pool(
      call, 0, -std::numeric_limits<float>::infinity(),
      [](float greatest, float value) { return getMaximum(greatest, value); },
      [&](const Window &, const Placement &, Run run, const float *maxima) {
        storeCentered(call.outputs[0], run, maxima);
      });
  return {};
}

Status checkAvgPool(const KernelCall &call) { return checkPool(call, 1); }

Status runAvgPool(const KernelCall &call) {
  bool countPads = call.ints[0] != 0;
  pool(
      call, 1, 0.0, [](double sum, float value) { return sum + value; },
      [&](const Window &window, const Placement &placement, Run run,
          const double *sums) {
        storeMeans(call.inputs[0], call.outputs[0], run, sums,
                   window.countTaps(placement, countPads));
      });
  return {};
}

} // namespace

const runtime::Kernel kMaxPool = {"max_pool", checkMaxPool, runMaxPool};
const runtime::Kernel kAvgPool = {"avg_pool", checkAvgPool, runAvgPool};

} // namespace precast::kernels
