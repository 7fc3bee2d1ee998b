#include "runtime/backends/qnn/sim/RegisteredMemory.h"

namespace precast::runtime::qnn {

Result<MemoryHandle> RegisteredMemory::add(int descriptor, size_t size) {
  Result<SharedMemory> view = SharedMemory::map(descriptor, size);
  PRECAST_RETURN_IF_ERROR(view.status());
  PRECAST_RETURN_IF_ERROR(buffers.append(std::move(*view)));
  return static_cast<MemoryHandle>(buffers.size() - 1);
}

Status RegisteredMemory::remove(MemoryHandle handle) {
  PRECAST_RETURN_IF_ERROR(find(handle, 0).status());
  buffers[static_cast<size_t>(handle)] = {};
  return {};
}

Result<Span<uint8_t>> RegisteredMemory::find(MemoryHandle handle,
                                             uint64_t offset) const {
  auto index = static_cast<size_t>(handle);
  if (index >= buffers.size() || buffers[index].getBytes().empty())
    return Status(StatusCode::InvalidArgument,
                  "memory handle {} is not registered", index);
  Span<uint8_t> bytes = buffers[index].getBytes();
  if (offset > bytes.size())
    return Status(StatusCode::InvalidArgument,
                  "offset {} is beyond the {} bytes of memory handle {}",
                  offset, bytes.size(), index);
  return bytes.slice(offset, bytes.size() - offset);
}

} // namespace precast::runtime::qnn
