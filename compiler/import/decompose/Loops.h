// Loops whose number of steps is an extent. If it is a constant, it is at least
// one, and otherwise the steps must stack something.

#ifndef PRECAST_COMPILER_IMPORT_DECOMPOSE_LOOPS_H
#define PRECAST_COMPILER_IMPORT_DECOMPOSE_LOOPS_H

#include "compiler/import/decompose/Axes.h"

namespace mlir::precast {

/// Short loops are unrolled, so that they can be quantized and delegated whole.
constexpr int64_t kMaxStepsWorthUnrolling = 64;

/// From a step's number, an i64 of rank 0, and the carried values, gives their
/// replacements and then any values to stack.
using Step = function_ref<FailureOr<SmallVector<Value>>(Value, ValueRange)>;

/// Gives the carried values after the last step, and then the stacks. It
/// unrolls a short loop, and one that cannot be a `graph.repeat`.
FailureOr<SmallVector<Value>> buildSteps(graph::Builder &builder,
                                         const Extent &count,
                                         ValueRange initial, Step step);

/// Never unrolls. If the carried types change, it fails with no message.
FailureOr<SmallVector<Value>> buildRepeat(graph::Builder &builder,
                                          const Extent &count,
                                          ValueRange initial, Step step);

/// The slice at a step's number, without that axis.
Value takeStep(graph::Builder &builder, Value input, int64_t axis,
               Value number);

/// A step's number, counted from the end.
Value countDown(graph::Builder &builder, Value number, const Extent &count);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_IMPORT_DECOMPOSE_LOOPS_H
