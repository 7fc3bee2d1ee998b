#ifndef PRECAST_RUNTIME_BACKENDS_QNN_SIM_REGISTEREDMEMORY_H
#define PRECAST_RUNTIME_BACKENDS_QNN_SIM_REGISTEREDMEMORY_H

#include "runtime/backends/qnn/sim/List.h"
#include "runtime/platform/SharedMemory.h"

namespace precast::runtime::qnn {

/// Names a registered buffer. No handle is ever given out twice.
enum class MemoryHandle : uint32_t {};

/// The shared buffers of one context. It has its own view of each, as an NPU
/// would.
class RegisteredMemory {
public:
  Result<MemoryHandle> add(int descriptor, size_t size);
  Status remove(MemoryHandle handle);

  /// The bytes from `offset` to the end of the buffer.
  Result<Span<uint8_t>> find(MemoryHandle handle, uint64_t offset) const;

private:
  /// One that was removed is empty.
  List<SharedMemory> buffers;
};

} // namespace precast::runtime::qnn

#endif // PRECAST_RUNTIME_BACKENDS_QNN_SIM_REGISTEREDMEMORY_H
