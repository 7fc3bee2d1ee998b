// NumPy's .npy and .npz files. Errors name the file, and the array within it.

#ifndef PRECAST_RUNTIME_EXTENSIONS_NUMPY_NUMPY_H
#define PRECAST_RUNTIME_EXTENSIONS_NUMPY_NUMPY_H

#include "runtime/extensions/numpy/Array.h"

#include <vector>

namespace precast::runtime::numpy {

/// Reads an .npz in the order of its entries, or an .npy as one array with an
/// empty name; the contents say which it is. The arrays come back row-major and
/// little-endian however they were stored. Pickled objects are refused.
Result<std::vector<Array>> readArrays(const std::string &path);

/// For both writers, equal arrays give equal bytes, and a failure leaves an
/// earlier file at `path` as it was.
Status writeNpz(const std::string &path, Span<const Array> arrays);
Status writeNpy(const std::string &path, const Tensor &tensor);

} // namespace precast::runtime::numpy

#endif // PRECAST_RUNTIME_EXTENSIONS_NUMPY_NUMPY_H
