// What the elements of a tensor are, and would be in another type.

#ifndef PRECAST_RUNTIME_EXTENSIONS_NUMPY_VALUES_H
#define PRECAST_RUNTIME_EXTENSIONS_NUMPY_VALUES_H

#include "runtime/core/Tensor.h"

namespace precast::runtime::numpy {

/// Whether each element is the same number in `type`. Neither type is packed.
bool convertsExactly(const Tensor &tensor, ElementType type);

/// Whether none becomes infinite in `type`.
bool staysFinite(const Tensor &tensor, ElementType type);

bool hasNan(const Tensor &tensor);

} // namespace precast::runtime::numpy

#endif // PRECAST_RUNTIME_EXTENSIONS_NUMPY_VALUES_H
