#ifndef PRECAST_RUNTIME_EXTENSIONS_NUMPY_ARRAY_H
#define PRECAST_RUNTIME_EXTENSIONS_NUMPY_ARRAY_H

#include "runtime/core/Tensor.h"
#include "runtime/platform/Buffer.h"

#include <string>

namespace precast::runtime::numpy {

/// A named tensor that owns its data.
struct Array {
  /// The data is not initialized.
  static Result<Array> allocate(std::string name, ElementType type,
                                Span<const int64_t> shape);
  static Result<Array> copy(std::string name, const Tensor &tensor);

  std::string name;
  /// Points into `storage`.
  Tensor tensor;
  Buffer storage;
};

} // namespace precast::runtime::numpy

#endif // PRECAST_RUNTIME_EXTENSIONS_NUMPY_ARRAY_H
