// From ranges to scales and zero points.

#ifndef PRECAST_COMPILER_QUANTIZE_ENCODINGS_H
#define PRECAST_COMPILER_QUANTIZE_ENCODINGS_H

#include "dialects/graph/Types.h"

namespace mlir::precast {

/// The least and greatest of some values. It always includes zero, which every
/// encoding must hold exactly for the sake of padding.
struct Interval {
  /// NaN is ignored.
  void include(ArrayRef<float> values);
  void include(Interval other);

  float getWidth() const { return max - min; }
  /// False for a mask, whose infinite or huge entries must not set a scale.
  bool isEncodable() const;

  float min = 0;
  float max = 0;
};

quant::UniformQuantizedType chooseActivationEncoding(MLIRContext *context,
                                                     Interval range);

struct LinearEncodings {
  Type weights;
  Type bias;
};

/// For weights of `shape`, whose last axis is the output channels. `bias` may
/// be empty.
LinearEncodings chooseLinearEncodings(MLIRContext *context, float inputScale,
                                      ArrayRef<float> weights,
                                      ArrayRef<int64_t> shape,
                                      ArrayRef<float> bias);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_QUANTIZE_ENCODINGS_H
