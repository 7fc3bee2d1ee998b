// Forms of an op that QNN 2.51 gets wrong on its emulator, mostly with no
// error. The rewrites avoid them, and what is left of them stays on the CPU.

#ifndef PRECAST_COMPILER_BACKENDS_QNN_FAULTS_H
#define PRECAST_COMPILER_BACKENDS_QNN_FAULTS_H

#include "dialects/graph/GraphOps.h"
#include "dialects/graph/Window.h"

namespace mlir::precast::qnn {

/// For plain types.
bool isSoundCast(Type from, Type to);

/// False if it pads its last axis at the end alone.
bool padsSoundly(graph::PadOp op);

/// Whether every window has a tap that is not padding.
bool isPaddingNarrow(const graph::Window &window);

/// Only with no padding, overhang or dilation.
bool averagesSoundly(graph::AvgPoolOp op);

/// False for the tests of a float for NaN and for infinity.
bool comparesSoundly(graph::CompareOp op);

} // namespace mlir::precast::qnn

#endif // PRECAST_COMPILER_BACKENDS_QNN_FAULTS_H
