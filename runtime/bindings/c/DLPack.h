// Between DLPack's tensors and the runtime's.

#ifndef PRECAST_RUNTIME_BINDINGS_C_DLPACK_H
#define PRECAST_RUNTIME_BINDINGS_C_DLPACK_H

#include "precast/tensor.h"
#include "runtime/core/Result.h"
#include "runtime/core/Tensor.h"

namespace precast::runtime::c {

DLDataType toDLPack(ElementType type);
Result<ElementType> fromDLPack(DLDataType type);

/// The result points at the extents of `tensor`.
DLTensor toDLPack(Tensor &tensor);
Result<Tensor> fromDLPack(const DLTensor &tensor);

/// The rest also take 1-bit integers, which no program has.
Result<size_t> measure(DLDataType type, int32_t rank, const int64_t *shape);

/// The bytes of a tensor from anywhere, once it has been checked.
Result<Span<uint8_t>> getBytes(const DLTensor &tensor);

} // namespace precast::runtime::c

#endif // PRECAST_RUNTIME_BINDINGS_C_DLPACK_H
