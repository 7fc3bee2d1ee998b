#include "compiler/backends/cpu/kernels/Staging.h"

#include "compiler/backends/cpu/kernels/Centering.h"

namespace mlir::precast::cpu {

StagedInput::StagedInput(KernelBuilder &kernel, Value tensor,
                         const Geometry &geometry, Arithmetic arithmetic)
    : kernel(kernel), tensor(tensor), geometry(geometry),
      operandType(arithmetic.getOperandType(kernel)),
      isUnsigned(arithmetic.dot && arithmetic.dot->takesUnsignedActivations),
      slack(geometry.getGroupInputs() % arithmetic.getDepth() == 0
                ? 0
                : arithmetic.getDepth() - 1),
      copies(needsCopy()), y(stageAxis(geometry.height)),
      x(stageAxis(geometry.width)),
      rowPitch(geometry.inputChannels *
               (copies ? x.getExtent(geometry.width.output)
                       : geometry.width.input)) {}

bool StagedInput::needsCopy() const {
  if (slack > 0 || geometry.height.isPadded() || geometry.width.isPadded())
    return true;
  return graph::isQuantized(tensor) &&
         (!isUnsigned || graph::Encoding::get(tensor).lowest != 0);
}

StagedInput::StagedAxis StagedInput::stageAxis(const Axis &axis) const {
  // A window of one tap never sees what its stride skips.
  if (copies && axis.taps == 1)
    return {axis.stride, 1, 1, 1};
  return {1, axis.stride, axis.dilation, axis.getSpan()};
}

bool StagedInput::keepsZeroPoint() const {
  return graph::isQuantized(tensor) &&
         graph::getElementBytes(operandType) ==
             graph::getElementBytes(graph::getElementType(tensor));
}

int64_t StagedInput::getStagedZero() const {
  if (!keepsZeroPoint())
    return 0;
  graph::Encoding encoding = graph::Encoding::get(tensor);
  return encoding.getZeroPoint() - encoding.lowest +
         (isUnsigned ? 0 : llvm::minIntN(operandType.getIntOrFloatBitWidth()));
}

Value StagedInput::getZeros(int64_t width) {
  if (!keepsZeroPoint())
    return kernel.getZeros(operandType, width);
  return arith::TruncIOp::create(
      kernel, VectorType::get(width, operandType),
      kernel.getParameter(tensor, "staged zero", getStagedZero(), width)
          .toIntegers());
}

int64_t StagedInput::getBytesPerPixel() const {
  return y.stride * x.stride * geometry.inputChannels *
         graph::getElementBytes(operandType);
}

void StagedInput::allocate(const Blocking &pixels) {
  if (!copies) {
    buffer = kernel.getInput(tensor);
    return;
  }
  stagesPartOfRow =
      geometry.height.output.is(1) && pixels.getCount().getMax() > 1;
  // A block may start at the last pixel of a row.
  auto countPixels = [&](int64_t width) {
    int64_t rows = llvm::divideCeil(pixels.size - 1, width) + 1;
    return (y.getExtent(min(rows, geometry.height.output)) * x.getExtent(width))
        .getMax();
  };
  // Narrower images may need more rows, but those wider than a block do not.
  const Index &widths = geometry.width.output;
  int64_t most = countPixels(widths.getMax());
  for (int64_t width = std::max<int64_t>(widths.getMin(), 1);
       width < std::min(widths.getMax(), pixels.size); ++width)
    most = std::max(most, countPixels(width));
  buffer = kernel.allocateScratch(operandType,
                                  most * geometry.inputChannels + slack);
}

Index StagedInput::locate(const Index &image, const Range &pixels,
                          const Index &pixel) const {
  Index width = geometry.width.output;
  Index row = pixel / width * y.stride;
  row = copies ? row - pixels.begin / width * y.stride
               : row + image * geometry.height.input;
  Index start = row * rowPitch;
  return start + pixel % width * (x.stride * geometry.inputChannels);
}

Index StagedInput::locateRun(const Index &group, const Index &tapY,
                             const Index &tapX) const {
  Index start = group * geometry.getGroupInputs();
  start = start + tapY * getTapPitchY();
  return start + tapX * (x.dilation * geometry.inputChannels);
}

void StagedInput::stage(Index image, const Range &pixels) {
  const Axis &height = geometry.height;
  Index first = pixels.begin / geometry.width.output;
  Index last = (pixels.end - 1) / geometry.width.output;
  Index top = height.getStart(first);
  Index rows = (last - first) * y.stride + y.span;
  Range columns{0, x.getExtent(geometry.width.output)};
  if (stagesPartOfRow)
    columns = {pixels.begin * x.stride, x.getExtent(pixels.end)};
  // Its value does not matter, but memory checkers cannot know that.
  if (slack > 0)
    kernel.store(getZeros(slack), buffer,
                 (rows - 1) * rowPitch + columns.end * geometry.inputChannels);
  kernel.loop({0, rows}, 1, [&](Index row) {
    Index source = top + row * y.step;
    auto copyRow = [&] {
      stageRow(geometry.locate(image, source, 0), row * rowPitch, columns);
    };
    if (!height.isPadded())
      return copyRow();
    // Unsigned, so that rows above the image count as far below it.
    kernel.when(kernel.compare(arith::CmpIPredicate::ult, source, height.input),
                copyRow, [&] { clear(row * rowPitch, columns); });
  });
}

void StagedInput::stageRow(Index source, Index destination, Range columns) {
  const Axis &width = geometry.width;
  int64_t channels = geometry.inputChannels;
  auto countBefore = [&](const Index &position) {
    return max(
        min((position + (width.padBefore + x.step - 1)) / x.step, columns.end),
        columns.begin);
  };
  Range inside{countBefore(0), countBefore(width.input)};
  auto copyPixels = [&](const Index &first, const Index &count) {
    Index from = source + (first * x.step - width.padBefore) * channels;
    Index to = destination + first * channels;
    forEachElement({0, count}, [&](const Index &offset, int64_t lanes) {
      copy(from + offset, to + offset, lanes);
    });
  };

  clear(destination, {columns.begin, inside.begin});
  if (x.step == 1)
    copyPixels(inside.begin, inside.end - inside.begin);
  else
    kernel.loop(inside, 1, [&](const Index &pixel) { copyPixels(pixel, 1); });
  clear(destination, {inside.end, columns.end});
}

/// Covers the elements of some pixels, two registers at a time.
void StagedInput::forEachElement(const Range &pixels,
                                 function_ref<void(Index, int64_t)> body) {
  int64_t step =
      2 * kernel.getTarget().vectorBytes / graph::getElementBytes(operandType);
  Index first = pixels.begin * geometry.inputChannels;
  Index count = (pixels.end - pixels.begin) * geometry.inputChannels;
  kernel.forEachVector(
      {0, count}, count, step,
      [&](const Index &offset, int64_t width) { body(first + offset, width); });
}

void StagedInput::copy(const Index &source, const Index &destination,
                       int64_t width) {
  Value values = kernel.load(kernel.getInput(tensor), source, width);
  if (graph::isQuantized(tensor)) {
    unsigned bits = operandType.getIntOrFloatBitWidth();
    values = kernel.extend(values, graph::getElementType(tensor), bits);
    values = arith::SubIOp::create(kernel, values,
                                   getZeroPoint(kernel, tensor, width, bits));
    if (keepsZeroPoint())
      values = arith::AddIOp::create(kernel, values, getZeros(width));
  }
  kernel.store(values, buffer, destination);
}

void StagedInput::clear(Index row, const Range &pixels) {
  forEachElement(pixels, [&](const Index &offset, int64_t width) {
    kernel.store(getZeros(width), buffer, row + offset);
  });
}

} // namespace mlir::precast::cpu
