#ifndef PRECAST_RUNTIME_PLATFORM_MAPPING_H
#define PRECAST_RUNTIME_PLATFORM_MAPPING_H

#include "runtime/core/Result.h"

namespace precast::runtime {

/// Part of an open file, such as an uncompressed asset of an APK.
struct FileRange {
  int descriptor = -1;
  uint64_t offset = 0;
  uint64_t size = 0;
};

/// Read-only pages from the operating system, unmapped on destruction. Moving
/// a mapping does not move its bytes.
class Mapping {
public:
  /// A whole regular file, which must not be rewritten in place while mapped;
  /// renaming another over it is safe. The code is NotFound if it is missing.
  static Result<Mapping> mapFile(const char *path);

  /// The same for part of a file, at any offset. The descriptor stays the
  /// caller's, and may be closed at once. An empty range needs none.
  static Result<Mapping> mapRange(const FileRange &range);

  /// An executable copy of `code`. The pages are writable first and executable
  /// afterwards, never both.
  static Result<Mapping> mapCode(Span<const uint8_t> code);

  /// Lets part of a mapped file leave this process's memory, until it is next
  /// read. It must not be given any other memory.
  static void releaseFilePages(Span<const uint8_t> part);

  Mapping() = default;
  Mapping(Mapping &&other) noexcept : bytes(std::exchange(other.bytes, {})) {}
  Mapping &operator=(Mapping &&other) noexcept {
    std::swap(bytes, other.bytes);
    return *this;
  }
  ~Mapping();

  Span<const uint8_t> getBytes() const { return {bytes.data(), bytes.size()}; }

private:
  Mapping(void *start, size_t size)
      : bytes(static_cast<uint8_t *>(start), size) {}

  Span<uint8_t> bytes;
};

} // namespace precast::runtime

#endif // PRECAST_RUNTIME_PLATFORM_MAPPING_H
