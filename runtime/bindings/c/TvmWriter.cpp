#include "runtime/bindings/c/Boundary.h"
#include "runtime/bindings/c/DLPack.h"
#include "runtime/bindings/c/TvmFormat.h"
#include "runtime/core/Sizes.h"

using namespace precast::runtime;
using namespace precast::runtime::c;

namespace {

/// Only counts if it has no buffer.
struct Sink {
  void write(const void *bytes, size_t count) {
    if (buffer && count != 0)
      std::memcpy(buffer + size, bytes, count);
    skip(count);
  }

  template <typename T>
  void put(T value) {
    write(&value, sizeof(value));
  }

  void skip(size_t count) {
    hasOverflowed |= __builtin_add_overflow(size, count, &size);
  }

  uint8_t *buffer = nullptr;
  size_t size = 0;
  bool hasOverflowed = false;
};

Status writeTensor(const DLTensor &tensor, Sink &sink) {
  Result<Span<uint8_t>> bytes = getBytes(tensor);
  if (!bytes.ok())
    return bytes.status();
  sink.put(kTvmTensorMagic);
  sink.put<uint64_t>(0);
  sink.put<int32_t>(kDLCPU);
  sink.put<int32_t>(0);
  sink.put<int32_t>(tensor.ndim);
  sink.put(tensor.dtype);
  sink.write(tensor.shape, tensor.ndim * sizeof(int64_t));
  unsigned bits = tensor.dtype.bits;
  if (bits >= 8) {
    sink.put<uint64_t>(bytes->size());
    sink.write(bytes->data(), bytes->size());
    return {};
  }
  size_t count =
      getElementCount(Span<const int64_t>(tensor.shape, tensor.ndim));
  sink.put<uint64_t>(count);
  unsigned perByte = 8 / bits;
  for (size_t index = 0; sink.buffer && index < count; ++index)
    sink.buffer[sink.size + index] =
        ((*bytes)[index / perByte] >> (index % perByte * bits)) &
        ((1 << bits) - 1);
  sink.skip(count);
  return {};
}

/// Measures first, so that a failure leaves the buffer as it was.
template <typename Write>
Status save(void *buffer, size_t capacity, size_t &size, Write write) {
  Sink counter;
  PRECAST_RETURN_IF_ERROR(write(counter));
  if (counter.hasOverflowed)
    return Status(StatusCode::OutOfMemory,
                  "the file would not fit in the address space");
  size = counter.size;
  if (!buffer)
    return {};
  if (size > capacity)
    return Status(StatusCode::InvalidArgument,
                  "the file takes {} bytes, but the buffer has {}", size,
                  capacity);
  Sink sink{static_cast<uint8_t *>(buffer)};
  return write(sink);
}

} // namespace

precast_status precast_tensor_save(const DLTensor *tensor, void *buffer,
                                   size_t capacity, size_t *size,
                                   precast_error *error) {
  return guard(error, {tensor, size}, [&] {
    return save(buffer, capacity, *size,
                [&](Sink &sink) { return writeTensor(*tensor, sink); });
  });
}

precast_status precast_params_save(size_t count, const char *const *names,
                                   const DLTensor *const *tensors, void *buffer,
                                   size_t capacity, size_t *size,
                                   precast_error *error) {
  auto write = [&](Sink &sink) -> Status {
    sink.put(kTvmParamsMagic);
    sink.put<uint64_t>(0);
    sink.put<uint64_t>(count);
    for (size_t index = 0; index < count; ++index) {
      if (!names || !tensors || !names[index] || !tensors[index])
        return Status(StatusCode::InvalidArgument, "name or tensor {} is null",
                      index);
      sink.put<uint64_t>(std::strlen(names[index]));
      sink.write(names[index], std::strlen(names[index]));
    }
    sink.put<uint64_t>(count);
    for (size_t index = 0; index < count; ++index)
      if (Status status = writeTensor(*tensors[index], sink); !status.ok())
        return status.withContext("tensor \"{}\"", names[index]);
    return {};
  };
  return guard(error, {size},
               [&] { return save(buffer, capacity, *size, write); });
}
