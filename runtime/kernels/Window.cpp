#include "runtime/kernels/Window.h"

#include "runtime/kernels/Checks.h"

#include <algorithm>

namespace precast::kernels {

WindowAxis::Taps WindowAxis::getTapsWithin(int64_t origin, int64_t low,
                                           int64_t high) const {
  auto countTapsBelow = [&](int64_t limit) -> int64_t {
    if (limit <= origin)
      return 0;
    if (limit > origin + (size - 1) * dilation)
      return size;
    return (limit - origin + dilation - 1) / dilation;
  };
  return {countTapsBelow(low), countTapsBelow(high)};
}

Window::Window(const Tensor &input, const Tensor &output,
               Span<const int64_t> sizes, Span<const int64_t> attributes) {
  size_t count = sizes.size();
  for (size_t i = 0; i < count; ++i) {
    WindowAxis &axis = axes[kSpatialAxes - count + i];
    axis.inputExtent = input.extents[i + 1];
    axis.outputExtent = output.extents[i + 1];
    axis.size = sizes[i];
    axis.stride = attributes[i];
    axis.dilation = attributes[count + i];
    axis.padBefore = attributes[2 * count + i];
    axis.padAfter = attributes[3 * count + i];
  }
}

Status Window::checkInput(const Tensor &input) {
  if (input.rank < 3 || input.rank > kSpatialAxes + 2)
    return invalid("the input must have rank 3, 4 or 5, found shape {}",
                   input.getShape());
  return {};
}

/// Values of 31 bits keep every coordinate within an int64.
static Status checkRange(const char *what, Span<const int64_t> values,
                         int64_t lowest) {
  for (int64_t value : values)
    if (value < lowest || value > INT32_MAX)
      return invalid("{} must be from {} to {}, found {}", what, lowest,
                     INT32_MAX, values);
  return {};
}

Status Window::check(const Tensor &input, const Tensor &output,
                     Span<const int64_t> sizes, Span<const int64_t> attributes,
                     bool mayOverhang) {
  size_t count = sizes.size();
  PRECAST_RETURN_IF_ERROR(checkRank("output", output, input.rank));
  PRECAST_RETURN_IF_ERROR(
      checkRange("spatial extents", input.getShape().slice(1, count), 0));
  PRECAST_RETURN_IF_ERROR(checkRange("window sizes", sizes, 1));
  PRECAST_RETURN_IF_ERROR(
      checkRange("strides and dilations", attributes.slice(0, 2 * count), 1));
  PRECAST_RETURN_IF_ERROR(
      checkRange("pads", attributes.slice(2 * count, 2 * count), 0));
  if (!runtime::getByteSize(ElementType::U8, sizes))
    return invalid("a window of {} has too many taps", sizes);

  Window window(input, output, sizes, attributes);
  Tensor expected = output;
  expected.extents[0] = input.extents[0];
  for (size_t i = 0; i < count; ++i) {
    const WindowAxis &axis = window.axes[kSpatialAxes - count + i];
    int64_t slack = axis.padBefore + axis.inputExtent + axis.padAfter -
                    ((axis.size - 1) * axis.dilation + 1);
    int64_t fitting = slack < 0 ? 0 : slack / axis.stride + 1;
    if (!mayOverhang || axis.outputExtent != fitting + 1)
      expected.extents[i + 1] = fitting;
  }
  return checkShape("output", output, expected.getShape());
}

Placement Window::place(int64_t outputPixel) const {
  Point origin;
  for (size_t i = kSpatialAxes; i-- > 0;) {
    const WindowAxis &axis = axes[i];
    origin[i] = outputPixel % axis.outputExtent * axis.stride - axis.padBefore;
    outputPixel /= axis.outputExtent;
  }
  return {outputPixel, origin};
}

Point Window::getDisplacement(int64_t tap) const {
  Point displacement;
  for (size_t i = kSpatialAxes; i-- > 0;) {
    displacement[i] = tap % axes[i].size * axes[i].dilation;
    tap /= axes[i].size;
  }
  return displacement;
}

int64_t Window::countTaps(const Placement &placement, bool countPads) const {
  int64_t count = 1;
  for (size_t i = 0; i < kSpatialAxes; ++i) {
    const WindowAxis &axis = axes[i];
    WindowAxis::Taps taps =
        axis.getTapsWithin(placement.origin[i], countPads ? -axis.padBefore : 0,
                           axis.inputExtent + (countPads ? axis.padAfter : 0));
    count *= taps.end - taps.begin;
  }
  return count;
}

} // namespace precast::kernels
