// Aliases between PyTorch's tensors and the runtime's. Nothing is copied, and
// an alias does not keep its data alive.

#ifndef PRECAST_RUNTIME_BINDINGS_ATEN_BRIDGE_H
#define PRECAST_RUNTIME_BINDINGS_ATEN_BRIDGE_H

#include "runtime/core/Result.h"
#include "runtime/core/Tensor.h"

#include <ATen/core/Tensor.h>

namespace precast::runtime::aten {

/// PyTorch has no 4-bit types, and before 2.3 no unsigned ones beyond uint8.
Result<at::ScalarType> toScalarType(ElementType type);
Result<ElementType> toElementType(at::ScalarType type);

/// Whether both have the same type, sizes and layout. The stride of an axis of
/// size 1 does not count, and rank 0 matches [1].
Status checkMatch(const at::Tensor &theirs, const Tensor &ours);

/// Refuses a tensor that is not dense, row-major and on the CPU.
Result<Tensor> alias(const at::Tensor &theirs);
/// A quantized tensor gives its stored integers.
Result<at::Tensor> alias(const Tensor &ours);

/// Points `target` at the data of `source`, which it must match. Every handle
/// to an at::Tensor follows it, but its views keep the old data.
Status rebind(Tensor &target, const at::Tensor &source);
Status rebind(at::Tensor &target, const Tensor &source);

} // namespace precast::runtime::aten

#endif // PRECAST_RUNTIME_BINDINGS_ATEN_BRIDGE_H
