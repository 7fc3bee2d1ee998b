#include "runtime/bindings/c/Boundary.h"
#include "runtime/bindings/c/Tensors.h"
#include "runtime/bindings/c/TvmFormat.h"
#include "runtime/core/Sizes.h"

#include <new>

using namespace precast::runtime;
using namespace precast::runtime::c;

/// One allocation: this, the entries, then their names.
// NOLINTNEXTLINE(readability-identifier-naming): a name of the C API.
struct precast_params {
  struct Entry {
    const char *name;
    DLTensor *tensor;
  };

  Entry *entries;
  size_t count;
  void *context;
  void (*release)(void *context, void *memory);
};

namespace {

/// Reading past the end gives zeros, and is remembered.
struct Cursor {
  const uint8_t *take(uint64_t size) {
    isCut |= !fitsWithin(position, size, bytes.size());
    return isCut ? nullptr
                 : bytes.data() + std::exchange(position, position + size);
  }

  template <typename T>
  T read() {
    T value = {};
    if (const uint8_t *source = take(sizeof(T)))
      std::memcpy(&value, source, sizeof(T));
    return value;
  }

  Status check() const {
    if (isCut)
      return Status(StatusCode::InvalidFile, "it is cut short at {} bytes",
                    bytes.size());
    return {};
  }

  Status readMagic(uint64_t magic, const char *what) {
    bool matches = read<uint64_t>() == magic;
    if (!isCut && !matches)
      return Status(StatusCode::InvalidFile,
                    "it is not a TVM {}: the magic number is wrong", what);
    read<uint64_t>();
    return check();
  }

  Span<const uint8_t> bytes;
  size_t position = 0;
  bool isCut = false;
};

/// A tensor that has been checked but not copied.
struct Blob {
  DLDataType type;
  int32_t rank;
  int64_t shape[kMaxRank];
  Span<const uint8_t> data;
  bool isUnpacked;
};

Result<Blob> readBlob(Cursor &cursor) {
  PRECAST_RETURN_IF_ERROR(cursor.readMagic(kTvmTensorMagic, "tensor"));
  Blob blob = {};
  auto device = cursor.read<int32_t>();
  cursor.read<int32_t>();
  blob.rank = cursor.read<int32_t>();
  blob.type = cursor.read<DLDataType>();
  PRECAST_RETURN_IF_ERROR(cursor.check());
  if (device != kDLCPU)
    return Status(StatusCode::InvalidFile,
                  "the tensor must be on the CPU, found device type {}",
                  device);
  if (blob.rank < 0 || blob.rank > PRECAST_MAX_RANK)
    return Status(StatusCode::InvalidFile,
                  "the rank must be from 0 to {}, found {}", kMaxRank,
                  blob.rank);
  for (int32_t axis = 0; axis < blob.rank; ++axis)
    blob.shape[axis] = cursor.read<int64_t>();
  auto stored = cursor.read<uint64_t>();
  PRECAST_RETURN_IF_ERROR(cursor.check());

  Result<size_t> size = measure(blob.type, blob.rank, blob.shape);
  if (size.status().code() == StatusCode::InvalidArgument)
    return Status(StatusCode::InvalidFile, "{}", size.status().message());
  if (!size.ok())
    return size.status();
  Span<const int64_t> shape(blob.shape, blob.rank);
  blob.isUnpacked =
      blob.type.bits < 8 && stored == uint64_t(getElementCount(shape));
  if (stored != *size && !blob.isUnpacked)
    return Status(StatusCode::InvalidFile,
                  "shape {} takes {} bytes, but the byte count is {}", shape,
                  *size, stored);
  blob.data = {cursor.take(stored), static_cast<size_t>(stored)};
  PRECAST_RETURN_IF_ERROR(cursor.check());
  return blob;
}

Result<DLTensor *> loadTensor(const precast_platform &platform,
                              Cursor &cursor) {
  Result<Blob> blob = readBlob(cursor);
  if (!blob.ok())
    return blob.status();
  Result<DLTensor *> tensor =
      allocateTensor(platform, blob->type, blob->rank, blob->shape);
  if (!tensor.ok())
    return tensor;
  auto *data = static_cast<uint8_t *>((*tensor)->data);
  if (!blob->isUnpacked) {
    std::memcpy(data, blob->data.data(), blob->data.size());
    return tensor;
  }
  unsigned bits = blob->type.bits;
  unsigned perByte = 8 / bits;
  for (size_t index = 0; index < blob->data.size(); ++index)
    data[index / perByte] |= (blob->data[index] & ((1 << bits) - 1))
                             << (index % perByte * bits);
  return tensor;
}

struct ParamsSize {
  size_t count = 0;
  size_t nameBytes = 0;
};

/// Checks a whole file, allocating nothing.
Result<ParamsSize> checkParams(Cursor cursor) {
  PRECAST_RETURN_IF_ERROR(cursor.readMagic(kTvmParamsMagic, ".params file"));
  ParamsSize size;
  for (auto count = cursor.read<uint64_t>(); size.count < count; ++size.count) {
    auto length = cursor.read<uint64_t>();
    const uint8_t *name = cursor.take(length);
    PRECAST_RETURN_IF_ERROR(cursor.check());
    if (std::memchr(name, 0, length))
      return Status(StatusCode::InvalidFile, "name {} holds a zero byte",
                    size.count);
    size.nameBytes += length + 1;
  }
  auto tensorCount = cursor.read<uint64_t>();
  PRECAST_RETURN_IF_ERROR(cursor.check());
  if (tensorCount != size.count)
    return Status(StatusCode::InvalidFile, "it has {} names but {} tensors",
                  size.count, tensorCount);
  for (size_t index = 0; index < size.count; ++index)
    if (Result<Blob> blob = readBlob(cursor); !blob.ok())
      return blob.status().withContext("tensor {}", index);
  return size;
}

Result<precast_params *> loadParams(const precast_platform &platform,
                                    Cursor &cursor) {
  using Entry = precast_params::Entry;
  Result<ParamsSize> size = checkParams(cursor);
  if (!size.ok())
    return size.status();
  // This cannot overflow: each entry takes more of the file than of memory.
  size_t tableBytes = sizeof(precast_params) + size->count * sizeof(Entry);
  Result<uint8_t *> memory =
      allocateZeros(platform, tableBytes + size->nameBytes);
  if (!memory.ok())
    return memory.status();
  Span<Entry> entries(
      reinterpret_cast<Entry *>(*memory + sizeof(precast_params)), size->count);
  auto *params =
      new (*memory) precast_params{entries.data(), entries.size(),
                                   platform.memory_context, platform.release};

  char *name = reinterpret_cast<char *>(*memory + tableBytes);
  cursor.take(3 * sizeof(uint64_t));
  for (Entry &entry : entries) {
    auto length = cursor.read<uint64_t>();
    std::memcpy(name, cursor.take(length), length);
    entry.name = std::exchange(name, name + length + 1);
  }
  cursor.read<uint64_t>();
  for (Entry &entry : entries) {
    Status status = store(loadTensor(platform, cursor), &entry.tensor);
    if (!status.ok()) {
      precast_params_release(params);
      return status;
    }
  }
  return params;
}

template <typename Handle>
precast_status
load(Result<Handle *> (*read)(const precast_platform &, Cursor &),
     const precast_platform *platform, const void *bytes, size_t size,
     Handle **handle, size_t *consumed, precast_error *error) {
  Cursor cursor{{static_cast<const uint8_t *>(bytes), bytes ? size : 0}};
  precast_status status = produce(handle, error, {platform},
                                  [&] { return read(*platform, cursor); });
  if (consumed)
    *consumed = status == PRECAST_OK ? cursor.position : 0;
  return status;
}

} // namespace

precast_status precast_tensor_load(const precast_platform *platform,
                                   const void *bytes, size_t size,
                                   DLTensor **tensor, size_t *consumed,
                                   precast_error *error) {
  return load(loadTensor, platform, bytes, size, tensor, consumed, error);
}

precast_status precast_params_load(const precast_platform *platform,
                                   const void *bytes, size_t size,
                                   precast_params **params, size_t *consumed,
                                   precast_error *error) {
  return load(loadParams, platform, bytes, size, params, consumed, error);
}

size_t precast_params_count(const precast_params *params) {
  return params ? params->count : 0;
}

const char *precast_params_name(const precast_params *params, size_t index) {
  return index < precast_params_count(params) ? params->entries[index].name
                                              : nullptr;
}

const DLTensor *precast_params_tensor(const precast_params *params,
                                      size_t index) {
  return index < precast_params_count(params) ? params->entries[index].tensor
                                              : nullptr;
}

void precast_params_release(precast_params *params) {
  if (!params)
    return;
  for (size_t index = 0; index < params->count; ++index)
    precast_tensor_release(params->entries[index].tensor);
  params->release(params->context, params);
}
