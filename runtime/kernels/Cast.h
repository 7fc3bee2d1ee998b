#ifndef PRECAST_RUNTIME_KERNELS_CAST_H
#define PRECAST_RUNTIME_KERNELS_CAST_H

#include "runtime/kernels/Elements.h"

namespace precast::kernels {

/// Converts `count` elements between whole-byte types, as `cast` does.
void castElements(ElementType sourceType, const void *source,
                  ElementType targetType, void *target, int64_t count);

/// Sets every element of a whole-byte tensor to `*value`, cast from `type`.
void fillWithCast(const Tensor &tensor, ElementType type, const void *value);

} // namespace precast::kernels

#endif // PRECAST_RUNTIME_KERNELS_CAST_H
