// Kernels that prepare operands for the portable ones. Only a lowering calls
// them, and it answers for their types and shapes. They trust no tensor's data.
//
//   name             inputs                 ints                       floats
//   fill                                    a value, or else           a value
//   keepLowBits      x                      bits
//   expandBlocks     x, multipliers         axis
//   checkIndices     indices; no output     extent
//   flattenIndices   indices [..., D]       the shape that they index
//   padIndices                              PadScheme, before, extent
//   samplePositions                         Sampling, Sample, extent
//
// `expandBlocks` takes int8 to int16, by the multipliers [channels, blocks] of
// a blockwise expansion. `flattenIndices` gives the offset of every element of
// the slices that the rows of `indices` name. `padIndices` gives the position
// in the input of each one along a padded axis. Indices that are made here are
// int64.

#ifndef PRECAST_RUNTIME_BACKENDS_QNN_SIM_HELPERKERNELS_H
#define PRECAST_RUNTIME_BACKENDS_QNN_SIM_HELPERKERNELS_H

#include "runtime/core/Kernel.h"

namespace precast::runtime::qnn {

extern const Kernel kFill, kKeepLowBits, kExpandBlocks;
extern const Kernel kCheckIndices, kFlattenIndices, kPadIndices,
    kSamplePositions;

/// In the order of QNN's names for them.
enum class PadScheme : uint8_t { Constant, Edge, Reflect, Symmetric };

/// Where the pixels of a resized image lie in the original.
enum class Sampling : uint8_t { Asymmetric, AlignCorners, HalfPixel };
/// What is wanted of that position: an int64 index, or for Fraction the float32
/// weight of the upper one.
enum class Sample : uint8_t { Nearest, Lower, Upper, Fraction };

} // namespace precast::runtime::qnn

#endif // PRECAST_RUNTIME_BACKENDS_QNN_SIM_HELPERKERNELS_H
