#ifndef PRECAST_COMPILER_BACKENDS_ENCODINGRULES_H
#define PRECAST_COMPILER_BACKENDS_ENCODINGRULES_H

#include "dialects/graph/Builder.h"

namespace mlir::precast {

struct OperandFormat {
  unsigned bits;
  /// Signed with a zero point of 0, rather than unsigned.
  bool isSymmetric;
};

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

  /// Whether weights with `Headroom` may run faster.
  bool usesHeadroom = true;
  /// Whether it has an integer form of an op whose kernel has none.
  bool quantizesExpandable = false;
  /// Whether the result has the first operand's encoding, though the op itself
  /// does not say so.
  bool keepsEncoding = false;
  /// For a norm's scale, or a matmul's second operand unless that is one
  /// constant matrix. By default it is like any activation.
  std::optional<OperandFormat> secondOperand = std::nullopt;
};

/// The encoding in `format` whose values span `low` to `high`, and zero.
Type coverRange(MLIRContext *context, float low, float high,
                OperandFormat format);

/// The operands of the float `norm` as an integer op over `input`. Its scale
/// and its bias must be constants.
SmallVector<Value> encodeNormOperands(graph::Builder &builder, Operation *norm,
                                      Value input, OperandFormat scaleFormat);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_BACKENDS_ENCODINGRULES_H
