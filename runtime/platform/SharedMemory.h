#ifndef PRECAST_RUNTIME_PLATFORM_SHAREDMEMORY_H
#define PRECAST_RUNTIME_PLATFORM_SHAREDMEMORY_H

#include "runtime/core/Result.h"

namespace precast::runtime {

/// Writable pages behind a descriptor. Whatever maps that sees the same bytes,
/// which is how an NPU shares a buffer with no copy. Moving this does not move
/// them.
class SharedMemory {
public:
  /// Zeros, in a memfd. It is Unsupported on a system that has none.
  static Result<SharedMemory> create(size_t size);

  /// Another view of the first `size` bytes. The descriptor stays the caller's.
  static Result<SharedMemory> map(int descriptor, size_t size);

  SharedMemory() = default;
  SharedMemory(SharedMemory &&other) noexcept
      : descriptor(std::exchange(other.descriptor, -1)),
        bytes(std::exchange(other.bytes, {})) {}
  SharedMemory &operator=(SharedMemory &&other) noexcept {
    std::swap(descriptor, other.descriptor);
    std::swap(bytes, other.bytes);
    return *this;
  }
  ~SharedMemory();

  int getDescriptor() const { return descriptor; }
  Span<uint8_t> getBytes() const { return {bytes.data(), bytes.size()}; }

private:
  int descriptor = -1;
  Span<uint8_t> bytes;
};

} // namespace precast::runtime

#endif // PRECAST_RUNTIME_PLATFORM_SHAREDMEMORY_H
