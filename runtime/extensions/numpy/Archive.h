// The zip around an .npz, which a build without libzip refuses.

#ifndef PRECAST_RUNTIME_EXTENSIONS_NUMPY_ARCHIVE_H
#define PRECAST_RUNTIME_EXTENSIONS_NUMPY_ARCHIVE_H

#include "runtime/extensions/numpy/Array.h"

#include <functional>
#include <vector>

namespace precast::runtime::numpy {

/// The bytes of one .npy, in order, from a file or an archive's entry.
struct Stream {
  Status read(void *target, size_t size) {
    if (size > remaining)
      return Status(StatusCode::InvalidFile, "it is cut short");
    remaining -= size;
    return size == 0 ? Status() : readExactly(target, size);
  }

  uint64_t remaining;
  std::function<Status(void *, size_t)> readExactly;
};

Result<Array> readArray(std::string name, Stream stream);

Status readArchive(Span<const uint8_t> bytes, std::vector<Array> &arrays);
/// There must be at least one array.
Status writeArchive(const char *path, Span<const Array> arrays);

} // namespace precast::runtime::numpy

#endif // PRECAST_RUNTIME_EXTENSIONS_NUMPY_ARCHIVE_H
