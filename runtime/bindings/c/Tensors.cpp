#include "runtime/bindings/c/Tensors.h"

#include "runtime/bindings/c/Boundary.h"
#include "runtime/core/Sizes.h"
#include "runtime/kernels/Cast.h"

#include <algorithm>
#include <new>

namespace precast::runtime::c {
namespace {

/// One allocation. The data follows it, if the tensor owns any.
struct alignas(PRECAST_ALIGNMENT) Block {
  DLTensor tensor;
  int64_t shape[kMaxRank];
  void *context;
  void (*release)(void *context, void *memory);
};

Result<DLTensor *> makeBlock(const precast_platform &platform, DLDataType type,
                             int32_t rank, const int64_t *shape,
                             size_t dataSize) {
  Result<uint8_t *> memory = allocateZeros(platform, sizeof(Block) + dataSize);
  if (!memory.ok())
    return memory.status();
  auto *block = new (*memory) Block;
  std::copy_n(shape, rank, block->shape);
  block->tensor = {block + 1,    {kDLCPU, 0}, rank, type,
                   block->shape, nullptr,     0};
  block->context = platform.memory_context;
  block->release = platform.release;
  return &block->tensor;
}

Result<DLTensor *> borrow(const precast_platform &platform, DLDataType type,
                          int32_t rank, const int64_t *shape,
                          Span<uint8_t> bytes, size_t offset) {
  Result<size_t> size = measure(type, rank, shape);
  if (!size.ok())
    return size.status();
  if (!fitsWithin(offset, *size, bytes.size()))
    return Status(StatusCode::InvalidArgument,
                  "{} bytes at offset {} would overrun the {} that there are",
                  *size, offset, bytes.size());
  size_t alignment = (type.bits + 7) / 8;
  if (!isAligned(bytes.data() + offset, alignment))
    return Status(StatusCode::InvalidArgument,
                  "the data must be aligned to {} bytes", alignment);
  Result<DLTensor *> tensor = makeBlock(platform, type, rank, shape, 0);
  if (tensor.ok())
    (*tensor)->data = bytes.data() + offset;
  return tensor;
}

/// Turns uniform bits into valid elements. Raw bits would include NaNs.
void shapeRandomBits(ElementType type, Span<uint8_t> bytes) {
  if (type == ElementType::Bool)
    for (uint8_t &byte : bytes)
      byte &= 1;
  if (!kernels::isFloat(type))
    return;
  size_t width = getElementBytes(type);
  for (size_t offset = 0; offset < bytes.size(); offset += width) {
    int64_t bits = 0;
    std::memcpy(reinterpret_cast<char *>(&bits + 1) - width, &bytes[offset],
                width);
    double real = static_cast<double>(bits) * 0x1p-63;
    kernels::castElements(ElementType::F64, &real, type, &bytes[offset], 1);
  }
}

} // namespace

Result<uint8_t *> allocateZeros(const precast_platform &platform, size_t size) {
  PRECAST_RETURN_IF_ERROR(checkSize(platform));
  if (!platform.allocate || !platform.release)
    return Status(StatusCode::InvalidArgument,
                  "the platform has no memory hooks");
  void *memory = platform.allocate(platform.memory_context, size);
  if (!memory)
    return Status(StatusCode::OutOfMemory, "cannot allocate {} bytes", size);
  if (!isAligned(memory, PRECAST_ALIGNMENT)) {
    platform.release(platform.memory_context, memory);
    return Status(StatusCode::InvalidArgument,
                  "the platform's memory must be aligned to {} bytes",
                  PRECAST_ALIGNMENT);
  }
  return static_cast<uint8_t *>(std::memset(memory, 0, size));
}

Result<DLTensor *> allocateTensor(const precast_platform &platform,
                                  DLDataType type, int32_t rank,
                                  const int64_t *shape) {
  Result<size_t> size = measure(type, rank, shape);
  if (!size.ok())
    return size.status();
  return makeBlock(platform, type, rank, shape, *size);
}

} // namespace precast::runtime::c

using namespace precast::runtime;
using namespace precast::runtime::c;

precast_status precast_tensor_byte_size(DLDataType type, int32_t rank,
                                        const int64_t *shape, size_t *size,
                                        precast_error *error) {
  return guard(error, {size},
               [&] { return store(measure(type, rank, shape), size); });
}

precast_status precast_tensor_create(const precast_platform *platform,
                                     DLDataType type, int32_t rank,
                                     const int64_t *shape, void *data,
                                     size_t size, DLTensor **tensor,
                                     precast_error *error) {
  return produce(tensor, error, {platform}, [&] {
    return borrow(*platform, type, rank, shape,
                  {static_cast<uint8_t *>(data), data ? size : 0}, 0);
  });
}

precast_status precast_tensor_allocate(const precast_platform *platform,
                                       DLDataType type, int32_t rank,
                                       const int64_t *shape, DLTensor **tensor,
                                       precast_error *error) {
  return produce(tensor, error, {platform},
                 [&] { return allocateTensor(*platform, type, rank, shape); });
}

precast_status precast_tensor_view(const precast_platform *platform,
                                   const DLTensor *base, size_t byteOffset,
                                   DLDataType type, int32_t rank,
                                   const int64_t *shape, DLTensor **view,
                                   precast_error *error) {
  return produce(view, error, {platform, base}, [&]() -> Result<DLTensor *> {
    Result<Span<uint8_t>> bytes = getBytes(*base);
    if (!bytes.ok())
      return bytes.status();
    return borrow(*platform, type, rank, shape, *bytes, byteOffset);
  });
}

precast_status precast_tensor_fill_random(const precast_platform *platform,
                                          const DLTensor *tensor,
                                          precast_error *error) {
  return guard(error, {platform, tensor}, [&]() -> Status {
    PRECAST_RETURN_IF_ERROR(checkSize(*platform));
    if (!platform->random)
      return Status(StatusCode::InvalidArgument,
                    "the platform has no random hook");
    Result<Span<uint8_t>> bytes = getBytes(*tensor);
    if (!bytes.ok() || bytes->empty())
      return bytes.status();
    if (!isAligned(bytes->data(), (tensor->dtype.bits + 7) / 8))
      return Status(StatusCode::InvalidArgument,
                    "the data is not aligned for its elements");
    if (precast_status status = platform->random(platform->random_context,
                                                 bytes->data(), bytes->size()))
      return Status(StatusCode::SystemError,
                    "the random hook failed with status {}", status);
    if (Result<ElementType> type = fromDLPack(tensor->dtype); type.ok())
      shapeRandomBits(*type, *bytes);
    return {};
  });
}

void precast_tensor_release(DLTensor *tensor) {
  if (auto *block = reinterpret_cast<Block *>(tensor))
    block->release(block->context, block);
}
