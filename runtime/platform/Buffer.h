#ifndef PRECAST_RUNTIME_PLATFORM_BUFFER_H
#define PRECAST_RUNTIME_PLATFORM_BUFFER_H

#include "runtime/core/Result.h"
#include "runtime/schema/FileLayout.h"

#include <cstdlib>
#include <cstring>
#include <memory>

namespace precast::runtime {

/// Heap memory that is aligned for any tensor, and not initialized. Sizes come
/// from files, so failing to allocate is an error, where a vector would abort.
class Buffer {
public:
  static Result<Buffer> allocate(size_t size) {
    void *start = nullptr;
    if (posix_memalign(&start, schema::kTensorAlignment, size ? size : 1) != 0)
      return Status(StatusCode::OutOfMemory, "cannot allocate {} bytes", size);
    Buffer buffer;
    buffer.bytes.reset(static_cast<uint8_t *>(start));
    buffer.count = size;
    return buffer;
  }

  static Result<Buffer> copy(Span<const uint8_t> source) {
    Result<Buffer> buffer = allocate(source.size());
    if (buffer.ok() && !source.empty())
      std::memcpy(buffer->data(), source.data(), source.size());
    return buffer;
  }

  uint8_t *data() const { return bytes.get(); }
  size_t size() const { return bytes ? count : 0; }

private:
  struct Release {
    void operator()(uint8_t *start) const { std::free(start); }
  };

  std::unique_ptr<uint8_t, Release> bytes;
  size_t count = 0;
};

} // namespace precast::runtime

#endif // PRECAST_RUNTIME_PLATFORM_BUFFER_H
