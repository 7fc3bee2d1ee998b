#ifndef PRECAST_RUNTIME_BINDINGS_C_TENSORS_H
#define PRECAST_RUNTIME_BINDINGS_C_TENSORS_H

#include "runtime/bindings/c/DLPack.h"

namespace precast::runtime::c {

/// Zeroed memory from the platform's hooks.
Result<uint8_t *> allocateZeros(const precast_platform &platform, size_t size);

/// Zeros, for precast_tensor_release.
Result<DLTensor *> allocateTensor(const precast_platform &platform,
                                  DLDataType type, int32_t rank,
                                  const int64_t *shape);

} // namespace precast::runtime::c

#endif // PRECAST_RUNTIME_BINDINGS_C_TENSORS_H
