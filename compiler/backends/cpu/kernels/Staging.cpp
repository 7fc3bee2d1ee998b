#include "compiler/backends/cpu/kernels/Staging.h"

#include "compiler/backends/cpu/kernels/Epilogue.h"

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
  // A block may start at the last pixel of a row.
  int64_t width = geometry.width.output;
  int64_t rows = llvm::divideCeil(pixels.size - 1, width) + 1;
  rows = y.getExtent(std::min(rows, geometry.height.output));
  buffer = kernel.allocateScratch(operandType, rows * rowPitch + slack);
}

Index StagedInput::locate(Index image, Range pixels, Index pixel) const {
  int64_t width = geometry.width.output;
  Index row = pixel / width * y.stride;
  row = copies ? row - pixels.begin / width * y.stride
               : row + image * geometry.height.input;
  Index start = row * rowPitch;
  return start + pixel % width * (x.stride * geometry.inputChannels);
}

Index StagedInput::locateRun(Index group, Index tapY, Index tapX) const {
  Index start = group * geometry.getGroupInputs();
  start = start + tapY * getTapPitchY();
  return start + tapX * (x.dilation * geometry.inputChannels);
}

void StagedInput::stage(Index image, Range pixels) {
  const Axis &height = geometry.height;
  Index first = pixels.begin / geometry.width.output;
  Index last = (pixels.end - 1) / geometry.width.output;
  Index top = height.getStart(first);
  Index rows = (last - first) * y.stride + y.span;
  // Its value does not matter, but memory checkers cannot know that.
  clear(rows * rowPitch, slack);
  kernel.loop({0, rows}, 1, [&](Index row) {
    Index source = top + row * y.step;
    auto copyRow = [&] {
      stageRow(geometry.locate(image, source, 0), row * rowPitch);
    };
    if (!height.isPadded())
      return copyRow();
    // Unsigned, so that rows above the image count as far below it.
    kernel.when(kernel.compare(arith::CmpIPredicate::ult, source, height.input),
                copyRow, [&] { clear(row * rowPitch, rowPitch); });
  });
}

void StagedInput::stageRow(Index source, Index destination) {
  const Axis &width = geometry.width;
  int64_t channels = geometry.inputChannels;
  int64_t extent = x.getExtent(width.output);
  auto countBefore = [&](int64_t position) {
    return std::min<int64_t>(
        llvm::divideCeil(position + width.padBefore, x.step), extent);
  };
  int64_t begin = countBefore(0);
  int64_t end = countBefore(width.input);
  auto copyPixels = [&](Index first, int64_t count) {
    Index from = source + (first * x.step - width.padBefore) * channels;
    copy(from, destination + first * channels, count * channels);
  };

  clear(destination, begin * channels);
  if (x.step == 1)
    copyPixels(begin, end - begin);
  else
    kernel.loop({begin, end}, 1, [&](Index pixel) { copyPixels(pixel, 1); });
  clear(destination + end * channels, (extent - end) * channels);
}

/// Two registers of staged elements.
static int64_t getCopyWidth(const Target &target, Type type) {
  return 2 * target.vectorBytes / graph::getElementBytes(type);
}

void StagedInput::copy(Index source, Index destination, int64_t count) {
  int64_t step = getCopyWidth(kernel.getTarget(), operandType);
  kernel.forEachVector(
      {0, count}, count, step, [&](Index offset, int64_t width) {
        Value values =
            kernel.load(kernel.getInput(tensor), source + offset, width);
        if (graph::isQuantized(tensor)) {
          unsigned bits = operandType.getIntOrFloatBitWidth();
          values = kernel.extend(values, graph::getElementType(tensor), bits);
          values = arith::SubIOp::create(
              kernel, values, getZeroPoint(kernel, tensor, width, bits));
          if (keepsZeroPoint())
            values = arith::AddIOp::create(kernel, values, getZeros(width));
        }
        kernel.store(values, buffer, destination + offset);
      });
}

void StagedInput::clear(Index destination, int64_t count) {
  int64_t step = getCopyWidth(kernel.getTarget(), operandType);
  kernel.forEachVector({0, count}, count, step,
                       [&](Index offset, int64_t width) {
                         Value zeros = getZeros(width);
                         kernel.store(zeros, buffer, destination + offset);
                       });
}

} // namespace mlir::precast::cpu
