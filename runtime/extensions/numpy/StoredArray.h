#ifndef PRECAST_RUNTIME_EXTENSIONS_NUMPY_STOREDARRAY_H
#define PRECAST_RUNTIME_EXTENSIONS_NUMPY_STOREDARRAY_H

#include "runtime/extensions/numpy/Archive.h"

namespace precast::runtime::numpy {

/// An array of an .npy or .npz that is read a few rows at a time, so that its
/// size does not matter. One in Fortran order has no rows, and is held whole.
/// The arrays of one file are for one thread at a time.
class StoredArray {
public:
  /// The names and errors are those of `readArrays`.
  static Result<std::vector<StoredArray>> open(const std::string &path);

  const std::string &getName() const { return entry.name; }
  Span<const int64_t> getShape() const { return header.shape; }

  Result<Array> readAll() const;
  /// A range of the first axis, which must exist and hold it.
  Result<Array> readRows(int64_t first, int64_t count) const;

private:
  explicit StoredArray(Entry entry) : entry(std::move(entry)) {}

  Status readStart();
  Stream streamFrom(uint64_t offset) const;

  Entry entry;
  NpyHeader header;
  uint64_t dataOffset = 0;
};

} // namespace precast::runtime::numpy

#endif // PRECAST_RUNTIME_EXTENSIONS_NUMPY_STOREDARRAY_H
