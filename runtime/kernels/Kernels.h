// The portable kernels. Each has one output, and takes its attributes as lists
// of ints and floats in the order given here. Axes are not negative.
//
//   name          inputs                   ints                     floats
//   conv          x, filter, [bias]        groups, WINDOW
//   max_pool      x                        size[S], WINDOW
//   avg_pool      x                        countPads, size[S], WINDOW
//   matmul        lhs, rhs, [bias]         transposeLhs, transposeRhs
//   block_matmul  lhs, weights, scales, [zeroPoints]     blockSize
//   attention     query, key, value, masks...     zeroBlind         scale, fill
//   add sub mul div max min     lhs, rhs
//   clamp         x                                                 min, max
//   hard_sigmoid  x                                                 alpha, beta
//   hard_swish sigmoid silu gelu gelu_tanh tanh sqrt     x
//   math          x                        MathFunction
//   pow rem       lhs, rhs
//   compare       lhs, rhs                 Comparison
//   bitwise       lhs, rhs                 BitOperation
//   select        condition, ifTrue, ifFalse
//   layer_norm rms_norm     x, scale, [bias]                        epsilon
//   reduce        x                        Combiner, axes ascending
//   cum_sum       x                        axis
//   top_k         x                        axis, largest
//   order_rows    x
//   suppress_boxes       boxes, scores, limit, maxOverlap, minScore
//   softmax       x                        axis
//   reduce_mean   x                        axes, ascending
//   quantize dequantize cast bitcast copy broadcast     x
//   dequantize_blocks    x, scales, [zeroPoints]     block[R]
//   transpose     x                        permutation
//   concat        one or more              axis
//   slice         x                        starts[R], steps[R]
//   pad           x                        before[R], after[R]      value
//   gather        x, indices               axis
//   gather_elements      x, indices        axis
//   scatter_elements     x, indices, updates     axis, Combiner
//   read_scalar   x; no output, but writes one register
//   fill_scalar   none, but reads one register
//   store_row     x, for the row of the output that a register gives
//
// Spatial ops are channels-last with S = 1 to 3 spatial axes, a filter is
// [spatial..., inputs / groups, outputs], and WINDOW is strides[S],
// dilations[S], padsBefore[S], padsAfter[S]. A pool's output may be one longer
// than the windows that fit; the overhang never counts towards an average.
//
// The operands of a binary op, and the batch axes of matmul, have equal rank
// and broadcast from extent 1. Integer `div` truncates. `reduce_mean` keeps the
// reduced axes, with extent 1. `copy` needs only equal types and element
// counts. A step of `slice` and an index of `gather` may be negative.
//
// Attributes.h has the enums. The norms work along the last axis. `rem` has the
// sign of its dividend. A shift by the width or more leaves no bits. `top_k`
// gives as many int64 indices as its output holds, best first and the lower of
// equals first; NaN is the greatest value.
//
// The weights of conv and matmul may be quantized when nothing else is. With a
// quantized input, a plain int32 output takes the sums as they are. 4-bit types
// serve as those weights, in the two kernels with blocks, and in `cast`,
// `copy`, `dequantize` and `gather`; `cast` reaches them by way of int8. The
// `graph` dialect describes blocks, attention, `order_rows` and
// `suppress_boxes`.
//
// Without a bias, matmul also takes f64 and plain integers.
//
// A bias is [outputs]. Integers wrap on overflow, and dividing one by zero
// fails the run. `cast` wraps between integers; from a float it truncates and
// saturates, and NaN becomes 0. The scalar kernels take the register to hold
// the bits of a double exactly when the tensor's type is a float. The output of
// `copy` or of an elementwise op may be an input of the same type and shape,
// and that of `scatter_elements` may be x.

#ifndef PRECAST_RUNTIME_KERNELS_KERNELS_H
#define PRECAST_RUNTIME_KERNELS_KERNELS_H

#include "runtime/core/Kernel.h"

#include <string_view>

namespace precast::kernels {

/// An application that lists kernels by these names links only those. Each is
/// its kernel's name in camel case, which generated headers rely on.
extern const runtime::Kernel kConv, kMaxPool, kAvgPool, kMatmul;
extern const runtime::Kernel kAdd, kSub, kMul, kDiv, kMax, kMin;
extern const runtime::Kernel kClamp, kHardSigmoid, kHardSwish;
extern const runtime::Kernel kSigmoid, kTanh, kSqrt, kSoftmax, kReduceMean;
extern const runtime::Kernel kQuantize, kDequantize, kCast, kCopy;
extern const runtime::Kernel kTranspose, kConcat, kSlice, kPad, kGather;
extern const runtime::Kernel kSilu, kGelu, kGeluTanh, kMath, kPow, kRem;
extern const runtime::Kernel kCompare, kSelect, kBitwise;
extern const runtime::Kernel kReduce, kCumSum, kLayerNorm, kRmsNorm;
extern const runtime::Kernel kBroadcast, kGatherElements, kScatterElements,
    kTopK;
extern const runtime::Kernel kOrderRows, kSuppressBoxes;
extern const runtime::Kernel kAttention, kBitcast, kBlockMatmul,
    kDequantizeBlocks;
extern const runtime::Kernel kReadScalar, kFillScalar, kStoreRow;

/// Those that the build has chosen with PRECAST_KERNELS; by default, all.
runtime::Span<const runtime::Kernel> getAllKernels();

/// Null if there is none of that name.
const runtime::Kernel *findKernel(std::string_view name);

} // namespace precast::kernels

#endif // PRECAST_RUNTIME_KERNELS_KERNELS_H
