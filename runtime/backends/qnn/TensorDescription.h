#ifndef PRECAST_RUNTIME_BACKENDS_QNN_TENSORDESCRIPTION_H
#define PRECAST_RUNTIME_BACKENDS_QNN_TENSORDESCRIPTION_H

#include "runtime/backends/qnn/DataTypes.h"
#include "runtime/core/Result.h"
#include "runtime/core/Tensor.h"

namespace precast::runtime::qnn {

using schema::qnn::Role;
using EncodingKind = schema::qnn::Encoding;

/// Any encoding of qnn.fbs, with the fields that it lacks left alone. It
/// borrows its arrays.
struct Encoding {
  /// These two give the single one of an encoding for the whole tensor too.
  Span<const float> getScales() const;
  Span<const int32_t> getOffsets() const;

  bool isPerTensor() const {
    return kind == EncodingKind::ScaleOffset ||
           kind == EncodingKind::BwScaleOffset;
  }
  bool hasAxis() const;
  bool hasBits() const;

  EncodingKind kind = EncodingKind::NONE;
  float scale = 0;
  int32_t offset = 0;
  Span<const float> scales = {};
  Span<const int32_t> offsets = {};
  uint32_t axis = 0;
  uint8_t bits = 0;
  Span<const uint32_t> block = {};
  uint32_t blocksPerChannel = 0;
  Span<const uint8_t> multipliers = {};
};

/// All that a tensor is, but for its id and its memory. It borrows its arrays.
struct TensorDescription {
  /// Of a FlatBuffer that is sound. The result is not yet checked.
  static TensorDescription read(const schema::qnn::Tensor &tensor);

  /// What is wrong with it, or null. The rest need one that passed.
  const char *findFault() const;

  /// Its storage type and its shape, with each extent at its bound.
  Tensor getLayout() const;
  uint64_t getByteSize() const;
  bool isDynamic(size_t axis) const {
    return !dynamic.empty() && dynamic[axis];
  }

  std::string_view name;
  Role role = Role::Native;
  DataType type = DataType::Float32;
  /// A scalar is [1].
  Span<const uint32_t> dimensions = {};
  Encoding encoding = {};
  /// Whether each dimension is only a bound. Empty if none is.
  Span<const uint8_t> dynamic = {};
};

} // namespace precast::runtime::qnn

#endif // PRECAST_RUNTIME_BACKENDS_QNN_TENSORDESCRIPTION_H
