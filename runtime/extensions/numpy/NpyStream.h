// Reads one .npy, wherever its bytes come from.

#ifndef PRECAST_RUNTIME_EXTENSIONS_NUMPY_NPYSTREAM_H
#define PRECAST_RUNTIME_EXTENSIONS_NUMPY_NPYSTREAM_H

#include "runtime/extensions/numpy/Array.h"
#include "runtime/extensions/numpy/NpyHeader.h"

#include <functional>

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

/// The same bytes, in any order. Reads must lie within `size`.
struct Entry {
  std::string name;
  uint64_t size;
  std::function<Status(uint64_t offset, void *, size_t)> readAt;
};

/// Also checks that the rest of the stream has the size that the header gives.
Result<NpyHeader> readHeader(Stream &stream);
Result<Array> readData(std::string name, const NpyHeader &header,
                       Stream &stream);
Result<Array> readArray(std::string name, Stream stream);

} // namespace precast::runtime::numpy

#endif // PRECAST_RUNTIME_EXTENSIONS_NUMPY_NPYSTREAM_H
