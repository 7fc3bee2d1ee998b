// Conversions between reals and plain integers, as quantized models spell them.

#ifndef PRECAST_COMPILER_IMPORT_DECOMPOSE_QUANTIZATION_H
#define PRECAST_COMPILER_IMPORT_DECOMPOSE_QUANTIZATION_H

#include "dialects/graph/Builder.h"

namespace mlir::precast {

/// real = (stored - zeroPoint) * scale
struct QuantizationParameters {
  /// One value, a list along `axis`, or with a `blockSize` a tensor like the
  /// input but for that axis.
  Value scale;
  /// Of the same shape. Null for zeros.
  Value zeroPoint;
  int64_t axis = 0;
  int64_t blockSize = 0;
};

// Constant parameters for a tensor or an axis become an encoding, so that the
// ops between these two can run on integers. Any others become arithmetic.

Value buildQuantize(graph::Builder &builder, Value input,
                    const QuantizationParameters &parameters, Type storageType);
/// Gives f32.
Value buildDequantize(graph::Builder &builder, Value input,
                      const QuantizationParameters &parameters);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_IMPORT_DECOMPOSE_QUANTIZATION_H
