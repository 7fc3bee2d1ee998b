#include "runtime/bindings/c/DLPack.h"

#include "runtime/core/Sizes.h"
#include "runtime/extensions/Layout.h"

#include <algorithm>

namespace precast::runtime::c {

static_assert(PRECAST_MAX_RANK == kMaxRank);

DLDataType toDLPack(ElementType type) {
  // Indexed by ElementKind.
  constexpr uint8_t kCodes[] = {kDLFloat, kDLBfloat, PRECAST_DL_BOOL, kDLInt,
                                kDLUInt};
  return {kCodes[static_cast<size_t>(getInfo(type).kind)], getInfo(type).bits,
          1};
}

Result<ElementType> fromDLPack(DLDataType type) {
  for (size_t index = 0; index < kElementTypeCount; ++index) {
    DLDataType known = toDLPack(static_cast<ElementType>(index));
    if (type.code == known.code && type.bits == known.bits && type.lanes == 1)
      return static_cast<ElementType>(index);
  }
  return Status(StatusCode::Unsupported,
                "no element type has DLPack code {}, {} bits and {} lanes",
                type.code, type.bits, type.lanes);
}

/// A tensor with no data, in which 1-bit elements stand as bytes.
static Result<Tensor> describe(DLDataType type, int32_t rank,
                               const int64_t *shape) {
  if (type.bits == 1 && (type.code == kDLInt || type.code == kDLUInt))
    type.bits = 8;
  Result<ElementType> element = fromDLPack(type);
  if (!element.ok())
    return element.status();
  if (rank < 0 || rank > PRECAST_MAX_RANK)
    return Status(StatusCode::InvalidArgument,
                  "the rank must be from 0 to {}, found {}", kMaxRank, rank);
  if (rank != 0 && !shape)
    return Status(StatusCode::InvalidArgument, "the shape is null");
  Tensor tensor;
  tensor.type = *element;
  tensor.rank = rank;
  std::copy_n(shape, rank, tensor.extents);
  if (!getByteSize(tensor.type, tensor.getShape()))
    return Status(StatusCode::InvalidArgument,
                  "shape {} has a negative extent or is too large",
                  tensor.getShape());
  return tensor;
}

Result<size_t> measure(DLDataType type, int32_t rank, const int64_t *shape) {
  Result<Tensor> tensor = describe(type, rank, shape);
  if (!tensor.ok())
    return tensor.status();
  return type.bits == 1 ? (getByteSize(*tensor) + 7) / 8 : getByteSize(*tensor);
}

Result<Span<uint8_t>> getBytes(const DLTensor &tensor) {
  // Read as an integer, since it may be a device that this header lacks.
  // Bare-metal Arm makes the enum a single byte.
  std::underlying_type_t<DLDeviceType> device;
  std::copy_n(reinterpret_cast<const char *>(&tensor.device), sizeof(device),
              reinterpret_cast<char *>(&device));
  if (device != kDLCPU)
    return Status(StatusCode::Unsupported,
                  "the tensor must be on the CPU, found device type {}",
                  device);
  Result<Tensor> own = describe(tensor.dtype, tensor.ndim, tensor.shape);
  if (!own.ok())
    return own.status();
  if (tensor.strides && !hasLayout(*own, tensor.strides))
    return Status(StatusCode::InvalidArgument,
                  "strides {} are not dense and row-major for shape {}",
                  Span<const int64_t>(tensor.strides, own->rank),
                  own->getShape());
  size_t size = *measure(tensor.dtype, tensor.ndim, tensor.shape);
  if (tensor.data)
    return Span<uint8_t>(
        static_cast<uint8_t *>(tensor.data) + tensor.byte_offset, size);
  if (size != 0)
    return Status(StatusCode::InvalidArgument, "the tensor has no data");
  return Span<uint8_t>();
}

DLTensor toDLPack(Tensor &tensor) {
  return {tensor.data,
          {kDLCPU, 0},
          static_cast<int>(tensor.rank),
          toDLPack(tensor.type),
          tensor.extents,
          nullptr,
          0};
}

Result<Tensor> fromDLPack(const DLTensor &tensor) {
  PRECAST_RETURN_IF_ERROR(fromDLPack(tensor.dtype).status());
  Result<Span<uint8_t>> bytes = getBytes(tensor);
  if (!bytes.ok())
    return bytes.status();
  Result<Tensor> own = describe(tensor.dtype, tensor.ndim, tensor.shape);
  own->data = bytes->data();
  return own;
}

} // namespace precast::runtime::c
