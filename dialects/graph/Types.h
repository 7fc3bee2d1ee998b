// Tensor types, and how they map to the runtime's.

#ifndef PRECAST_DIALECTS_GRAPH_TYPES_H
#define PRECAST_DIALECTS_GRAPH_TYPES_H

#include "dialects/graph/Extent.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Value.h"
#include "runtime/core/Tensor.h"

namespace mlir::precast {

namespace runtime = ::precast::runtime;

namespace graph {

using Shape = SmallVector<int64_t, 4>;

/// Far above any real tensor, and low enough that sums of sizes cannot wrap.
constexpr int64_t kMaxElements = int64_t(1) << 40;

/// Whether the extents are known, few enough and small enough.
bool isValidShape(ArrayRef<int64_t> shape);
bool isValidTensor(Type type);

/// As in "[batch, 3, 224, 224]".
std::string formatShape(const Extents &shape);

/// The shape and the encoding of a tensor type; see `#graph.extents`.
Shape getBounds(const Extents &extents);
Attribute encodeExtents(MLIRContext *context, const Extents &extents);
RankedTensorType getTensorType(const Extents &extents, Type elementType);
Extents getExtents(RankedTensorType type);

inline RankedTensorType getTensorType(Value value) {
  return cast<RankedTensorType>(value.getType());
}
inline Extents getExtents(Value value) {
  return getExtents(getTensorType(value));
}
inline bool varies(Value value) {
  auto type = dyn_cast<RankedTensorType>(value.getType());
  return type && type.getEncoding();
}
/// For an extent that varies, this and the count below have its bound.
inline ArrayRef<int64_t> getShape(Value value) {
  return getTensorType(value).getShape();
}
inline Type getElementType(Value value) {
  return getTensorType(value).getElementType();
}
inline int64_t getElementCount(Value value) {
  return getTensorType(value).getNumElements();
}
inline bool isQuantized(Value value) {
  return isa<quant::QuantizedType>(getElementType(value));
}

/// The plain type in which an element is stored. Signed integers are signless.
Type getStorageType(Type elementType);
RankedTensorType getStorageType(RankedTensorType type);

std::optional<runtime::ElementType> getRuntimeType(Type elementType);
Type getElementType(MLIRContext *context, runtime::ElementType type);

inline bool isShortFloat(Type type) { return type.isF16() || type.isBF16(); }
/// Whether two elements share a byte, the first in its low half.
bool isPacked(Type elementType);
/// 1 for a packed type.
int64_t getElementBytes(Type elementType);
int64_t getByteSize(ShapedType type);

/// A quantized type's parameters, in the precision in which the runtime has
/// them. Empty for a plain type.
struct Encoding {
  static Encoding get(Type elementType);
  static Encoding get(Value value) { return get(getElementType(value)); }

  /// The scale of a channel, whether or not channels have their own.
  float getScale(int64_t channel = 0) const {
    return scales[axis < 0 ? 0 : channel];
  }
  int32_t getZeroPoint() const { return zeroPoints.front(); }
  bool isSymmetric() const {
    return llvm::all_of(zeroPoints, [](int32_t each) { return each == 0; });
  }
  /// For weights: the encoding of their sums of products with an input, which
  /// is that of the bias.
  Encoding ofSums(float inputScale, int64_t channels) const;
  /// The type that has this encoding over plain integers of `storageType`.
  Type toType(Type storageType) const;
  /// The stored value nearest to `real`, for a per-tensor encoding.
  int32_t quantize(float real) const;

  SmallVector<float, 1> scales;
  SmallVector<int32_t, 1> zeroPoints;
  int32_t axis = -1;
  /// The limits of the storage type.
  int64_t lowest = 0;
  int64_t highest = 0;
};

} // namespace graph
} // namespace mlir::precast

#endif // PRECAST_DIALECTS_GRAPH_TYPES_H
