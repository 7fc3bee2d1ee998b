#ifndef PRECAST_COMPILER_BACKENDS_CPU_KERNELS_GEOMETRY_H
#define PRECAST_COMPILER_BACKENDS_CPU_KERNELS_GEOMETRY_H

#include "compiler/backends/cpu/kernels/Index.h"
#include "dialects/graph/GraphOps.h"

namespace mlir::precast::cpu {

/// How a window slides along one axis.
struct Axis {
  int64_t getSpan() const { return (taps - 1) * dilation + 1; }
  bool varies() const { return !input.getConstant(); }
  /// Whether any window may reach outside the input.
  bool isPadded() const {
    return padBefore > 0 ||
           ((output - 1) * stride + getSpan() - input).getMax() > 0;
  }

  /// Where in the input the window for an output position starts.
  Index getStart(const Index &position) const {
    return position * stride - padBefore;
  }
  /// The taps of that window that fall within the input.
  Range getTapsInside(const Index &position) const;
  /// Those that fall within the input or its padding.
  Range getTapsInsidePadding(const Index &position) const;

  Index input = 1;
  Index output = 1;
  int64_t taps = 1;
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t padBefore = 0;
  int64_t padAfter = 0;
};

/// A conv, matmul, pool or mean as a window over channels-last images. A matmul
/// is a 1x1 convolution, and a mean is a pool whose window is the greatest
/// image.
struct Geometry {
  /// Nothing if `op` is not of that form.
  static std::optional<Geometry> get(Operation *op);

  int64_t getGroupInputs() const { return inputChannels / groups; }
  int64_t getGroupOutputs() const { return outputChannels / groups; }
  /// In one image of the result.
  Index countPixels() const { return height.output * width.output; }
  /// The offset of a pixel in the input.
  Index locate(const Index &image, const Index &y, const Index &x) const {
    Index row = image * height.input + y;
    return (row * width.input + x) * inputChannels;
  }

  Index batch = 1;
  Axis height;
  Axis width;
  int64_t inputChannels = 1;
  int64_t outputChannels = 1;
  int64_t groups = 1;
};

inline Index getRows(Value matrices) {
  return graph::getExtents(matrices).end()[-2];
}
inline Index getColumns(Value matrices) {
  return graph::getExtents(matrices).back();
}
inline graph::Extents getBatch(Value matrices) {
  return graph::getExtents(matrices).drop_back(2);
}

/// Where the matrix of `operand` starts that goes with one of a batch, to which
/// the operand broadcasts.
Index locateMatrix(Value operand, const graph::Extents &batchShape,
                   Index batch);

} // namespace mlir::precast::cpu

#endif // PRECAST_COMPILER_BACKENDS_CPU_KERNELS_GEOMETRY_H
