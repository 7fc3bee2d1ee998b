#ifndef PRECAST_COMPILER_BACKENDS_CPU_KERNELS_STAGING_H
#define PRECAST_COMPILER_BACKENDS_CPU_KERNELS_STAGING_H

#include "compiler/backends/cpu/kernels/Arithmetic.h"
#include "compiler/backends/cpu/kernels/Geometry.h"

namespace mlir::precast::cpu {

/// The input of a dense convolution as a register tile wants it: with real
/// zeros for padding, and integers widened and less their zero point. Operands
/// no wider than the tensor's have no room for that, and only change their
/// sign.
///
/// If the tensor is already so, this is the tensor. Otherwise the rows that a
/// block of output pixels needs are copied to scratch, each of them once, which
/// unlike im2col does not grow with the window.
class StagedInput {
public:
  StagedInput(KernelBuilder &kernel, Value tensor, const Geometry &geometry,
              Arithmetic arithmetic);

  /// About how many bytes of input one more output pixel brings in.
  int64_t getBytesPerPixel() const;

  /// Reserves scratch for blocks of pixels.
  void allocate(const Blocking &pixels);
  /// The staged integer that stands for a real zero, which the bias must undo.
  int64_t getStagedZero() const;

  bool isCopy() const { return copies; }
  Value getBuffer() const { return buffer; }

  /// Makes the input ready for these output pixels of an image.
  void stage(Index image, const Range &pixels);

  /// Where the window of a pixel in that range starts.
  Index locate(const Index &image, const Range &pixels,
               const Index &pixel) const;

  /// Where in a window the channels of a group start, for one of its taps.
  Index locateRun(const Index &group, const Index &tapY,
                  const Index &tapX) const;

  /// The distance from one row of a window to the next.
  Index getTapPitchY() const { return y.dilation * rowPitch; }

private:
  /// An axis of the staged image, and how it samples the input.
  struct StagedAxis {
    Index getExtent(const Index &outputs) const {
      return (outputs - 1) * stride + span;
    }
    int64_t step, stride, dilation, span;
  };

  bool keepsZeroPoint() const;
  bool needsCopy() const;
  StagedAxis stageAxis(const Axis &axis) const;
  void stageRow(Index source, Index destination, Range columns);
  void forEachElement(const Range &pixels,
                      function_ref<void(Index, int64_t)> body);
  void copy(const Index &source, const Index &destination, int64_t width);
  Value getZeros(int64_t width);
  void clear(Index row, const Range &pixels);

  KernelBuilder &kernel;
  Value tensor;
  Geometry geometry;
  Type operandType;
  bool isUnsigned;
  /// How far a step may read past the end of a run. What it finds there meets
  /// weights of zero.
  int64_t slack;
  bool copies;
  StagedAxis y, x;
  Index rowPitch;
  /// Whether a block is only a part of the one row that an image has.
  bool stagesPartOfRow = false;
  Value buffer;
};

} // namespace mlir::precast::cpu

#endif // PRECAST_COMPILER_BACKENDS_CPU_KERNELS_STAGING_H
