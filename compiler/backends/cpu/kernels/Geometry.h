#ifndef PRECAST_COMPILER_BACKENDS_CPU_KERNELS_GEOMETRY_H
#define PRECAST_COMPILER_BACKENDS_CPU_KERNELS_GEOMETRY_H

#include "compiler/backends/cpu/kernels/Index.h"
#include "dialects/graph/GraphOps.h"

namespace mlir::precast::cpu {

/// How a window slides along one axis.
struct Axis {
  int64_t getSpan() const { return (taps - 1) * dilation + 1; }
  /// Whether any window reaches outside the input.
  bool isPadded() const {
    return padBefore > 0 || (output - 1) * stride + getSpan() > input;
  }

  /// Where in the input the window for an output position starts.
  Index getStart(Index position) const { return position * stride - padBefore; }
  /// The taps of that window that fall within the input.
  Range getTapsInside(Index position) const;
  /// Those that fall within the input or its padding.
  Range getTapsInsidePadding(Index position) const;

  int64_t input = 1;
  int64_t output = 1;
  int64_t taps = 1;
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t padBefore = 0;
  int64_t padAfter = 0;
};

/// A conv, matmul, pool or mean as a window over channels-last images. A matmul
/// is a 1x1 convolution, and a mean is a pool whose window is the whole image.
struct Geometry {
  /// Nothing if `op` is not of that form.
  static std::optional<Geometry> get(Operation *op);

  int64_t getGroupInputs() const { return inputChannels / groups; }
  int64_t getGroupOutputs() const { return outputChannels / groups; }
  /// The offset of a pixel in the input.
  Index locate(Index image, Index y, Index x) const {
    Index row = image * height.input + y;
    return (row * width.input + x) * inputChannels;
  }

  int64_t batch = 1;
  Axis height;
  Axis width;
  int64_t inputChannels = 1;
  int64_t outputChannels = 1;
  int64_t groups = 1;
};

/// Where the matrix of `operand` starts that goes with one of a batch, to which
/// the operand broadcasts.
Index locateMatrix(Value operand, ArrayRef<int64_t> batchShape, Index batch);

} // namespace mlir::precast::cpu

#endif // PRECAST_COMPILER_BACKENDS_CPU_KERNELS_GEOMETRY_H
