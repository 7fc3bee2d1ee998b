// A filter that is dequantized from blocks of constants. The convolution's
// kernel reads the blocks, so the `dequantize_blocks` itself never runs.

#ifndef PRECAST_COMPILER_BACKENDS_CPU_KERNELS_BLOCKEDFILTER_H
#define PRECAST_COMPILER_BACKENDS_CPU_KERNELS_BLOCKEDFILTER_H

#include "dialects/graph/Builder.h"

namespace mlir::precast::cpu {

/// Null unless `op` is a convolution with such a filter.
graph::DequantizeBlocksOp findBlockedFilter(Operation *op);

/// Repeats `perBlock`, the scales or zero points, for each element on `axis`.
Value spreadOverBlocks(graph::Builder &builder,
                       graph::DequantizeBlocksOp filter, Value perBlock,
                       int64_t axis);

/// The filter as a constant of f32.
Value decodeWhole(graph::Builder &builder, graph::DequantizeBlocksOp filter);

} // namespace mlir::precast::cpu

#endif // PRECAST_COMPILER_BACKENDS_CPU_KERNELS_BLOCKEDFILTER_H
