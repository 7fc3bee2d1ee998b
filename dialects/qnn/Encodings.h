// QNN's data types, and the HTP's rules for encodings. The verifiers and the
// backend ask the same functions, so an op that is accepted also verifies.

#ifndef PRECAST_DIALECTS_QNN_ENCODINGS_H
#define PRECAST_DIALECTS_QNN_ENCODINGS_H

#include "dialects/graph/Types.h"

namespace mlir::precast::qnn {

/// What is wrong, in words for the user, or nothing.
using Objection = std::optional<std::string>;

/// The greatest extent, and the greatest magnitude of an integer parameter.
constexpr int64_t kMaxExtent = INT32_MAX;

bool isValidTensor(Type type);

/// Whether it has 8 or 16 bits, and one encoding for the whole tensor.
bool isNarrowFixedPoint(Type elementType);

inline bool isActivationElement(Type elementType) {
  return elementType.isF32() || isNarrowFixedPoint(elementType);
}

inline bool isNumberElement(Type elementType) {
  return isActivationElement(elementType) || elementType.isSignlessInteger(32);
}

inline bool isMovableElement(Type elementType) {
  return isa<quant::QuantizedType>(elementType)
             ? isNarrowFixedPoint(elementType)
             : !graph::isPacked(elementType);
}

/// Whether two activation types are one to QNN, whose scales are f32.
bool isSameEncoding(Type lhs, Type rhs);

/// The encoding, over `storageType`, that the HTP imposes on the result of the
/// op that has this full name. Null if it imposes none at that width.
quant::UniformQuantizedType getFixedEncoding(StringRef opName,
                                             Type storageType);

Objection checkFixedEncoding(StringRef opName, Value result);

/// For operands whose shapes agree, and which are all float or all fixed-point.
/// `bias` may be null. The weights' output channels lie along `channelAxis`.
Objection checkWeightEncodings(Value input, Value weights, Value bias,
                               int64_t channelAxis);

} // namespace mlir::precast::qnn

#endif // PRECAST_DIALECTS_QNN_ENCODINGS_H
