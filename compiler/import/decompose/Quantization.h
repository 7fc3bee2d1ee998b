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
  /// The float type in which to divide by the scale. Null for f32.
  Type precision = nullptr;
};

// Constant parameters for a tensor or an axis become an encoding, so that the
// ops between these two can run on integers. Blocks keep their stored values
// until they are used. Any other parameters become arithmetic. Weights may have
// 4 bits; a computed tensor of 4 bits is widened to 8 for the ops that use it.

Value buildQuantize(graph::Builder &builder, Value input,
                    const QuantizationParameters &parameters, Type storageType);
/// Gives f32.
Value buildDequantize(graph::Builder &builder, Value input,
                      const QuantizationParameters &parameters);

struct DynamicallyQuantized {
  Value stored;
  Value scale;
  Value zeroPoint;
};
/// To ui8, with the one encoding that covers the values of the moment.
FailureOr<DynamicallyQuantized> buildDynamicQuantize(graph::Builder &builder,
                                                     Value input);

/// The quantized type with these parameters, or null unless they are constants
/// that a type can hold. Their axis is not negative.
Type matchEncoding(graph::Builder &builder,
                   const QuantizationParameters &parameters, Type storageType);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_IMPORT_DECOMPOSE_QUANTIZATION_H
