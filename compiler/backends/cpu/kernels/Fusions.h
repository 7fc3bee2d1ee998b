// Which ops one kernel can compute together, and in whose memory.

#ifndef PRECAST_COMPILER_BACKENDS_CPU_KERNELS_FUSIONS_H
#define PRECAST_COMPILER_BACKENDS_CPU_KERNELS_FUSIONS_H

#include "dialects/graph/GraphOps.h"

namespace mlir::precast::cpu {

/// The op of a fusion that is not pointwise, or null. A fusion within it does
/// not count, nor does a prologue.
Operation *getAnchor(graph::FusionOp fusion);

/// Whether pointwise ops can be fused after `op`, which is not pointwise.
bool takesEpilogue(Operation *op);

/// Whether the one user of `op` can do its work as it reads: a change of
/// encoding for a concatenation, or the filled part of a cache for attention.
bool isPrologue(Operation *op);

/// The tensor that an attention's keys or values are the first rows of.
Value getCache(Value matrices);

/// Whether the kernel of `user` can compute `producer` too, a row at a time.
bool canChainRows(graph::FusionOp producer, graph::FusionOp user);

/// The inputs of a fusion of which its kernel reads each element only before it
/// writes that element of the result.
SmallVector<Value> findReusableInputs(graph::FusionOp fusion);

} // namespace mlir::precast::cpu

#endif // PRECAST_COMPILER_BACKENDS_CPU_KERNELS_FUSIONS_H
