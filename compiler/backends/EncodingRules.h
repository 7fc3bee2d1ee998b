#ifndef PRECAST_COMPILER_BACKENDS_ENCODINGRULES_H
#define PRECAST_COMPILER_BACKENDS_ENCODINGRULES_H

#include "mlir/Dialect/Quant/IR/QuantTypes.h"

namespace mlir::precast {

/// What a backend demands of the quantizer for one op. The defaults are those
/// of the portable kernels.
struct EncodingRules {
  /// The encoding that the result must have, whatever calibration saw.
  quant::UniformQuantizedType fixedResult = nullptr;
  /// Whether floats mix freely with integers: narrow weights may meet a float
  /// input, and integer sums may give a float result.
  bool allowsFloats = true;
  /// Whether a matmul may find a scale for each row of its input as it runs.
  bool allowsTokenScales = true;
};

} // namespace mlir::precast

#endif // PRECAST_COMPILER_BACKENDS_ENCODINGRULES_H
