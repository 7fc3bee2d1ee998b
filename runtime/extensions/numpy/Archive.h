// The zip around an .npz, which a build without libzip refuses.

#ifndef PRECAST_RUNTIME_EXTENSIONS_NUMPY_ARCHIVE_H
#define PRECAST_RUNTIME_EXTENSIONS_NUMPY_ARCHIVE_H

#include "runtime/extensions/numpy/NpyStream.h"

#include <vector>

namespace precast::runtime::numpy {

/// False for an .npy, and an error for what is neither.
inline Result<bool> isArchive(Span<const uint8_t> bytes) {
  std::string_view text(reinterpret_cast<const char *>(bytes.data()),
                        bytes.size());
  if (text.substr(0, 2) != "PK" &&
      text.substr(0, kNpyMagic.size()) != kNpyMagic)
    return Status(StatusCode::InvalidFile, "this is not an .npz or .npy file");
  return text.front() == 'P';
}

/// Every entry's checksum is compared first. Reading a compressed one is quick
/// only in order.
Status openArchive(const char *path, std::vector<Entry> &entries);
Status readArchive(Span<const uint8_t> bytes, std::vector<Array> &arrays);
/// There must be at least one array.
Status writeArchive(const char *path, Span<const Array> arrays);

} // namespace precast::runtime::numpy

#endif // PRECAST_RUNTIME_EXTENSIONS_NUMPY_ARCHIVE_H
