// Convolutions and pools that are ops of the `graph` dialect. Required operands
// must not be null.

#ifndef PRECAST_COMPILER_IMPORT_DECOMPOSE_WINDOWS_H
#define PRECAST_COMPILER_IMPORT_DECOMPOSE_WINDOWS_H

#include "compiler/import/decompose/Axes.h"

namespace mlir::precast {

/// The lists have an entry for each spatial axis.
struct WindowOptions {
  graph::Shape size;
  graph::Shape strides;
  graph::Shape dilations;
  graph::Shape padsBefore;
  graph::Shape padsAfter;
  bool ceilMode = false;
};

/// From a filter as `buildConv` takes it to one as `graph.conv` does.
Value toOutputsLast(graph::Builder &builder, Value filter);

// These take and give [batch, channels, spatial...].

/// The filter is [outputs, channels / groups, spatial...]. `bias` may be null.
Value buildConv(graph::Builder &builder, Value input, Value filter, Value bias,
                WindowOptions window, int64_t groups);
Value buildMaxPool(graph::Builder &builder, Value input, WindowOptions window);
Value buildAveragePool(graph::Builder &builder, Value input,
                       WindowOptions window, bool countPads);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_IMPORT_DECOMPOSE_WINDOWS_H
