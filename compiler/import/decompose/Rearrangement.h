// Decompositions of ops that repeat or move elements in a way that is known
// when compiling.

#ifndef PRECAST_COMPILER_IMPORT_DECOMPOSE_REARRANGEMENT_H
#define PRECAST_COMPILER_IMPORT_DECOMPOSE_REARRANGEMENT_H

#include "compiler/import/decompose/Axes.h"

namespace mlir::precast {

/// Broadcasts both ways: an extent of 1 in `shape` keeps that of the input.
Value buildExpand(graph::Builder &builder, Value input, const Extents &shape);

Value buildTile(graph::Builder &builder, Value input, const Extents &repeats);

/// Which varies more slowly along the deep tensor's channels: the position in
/// a block, or the channel of the shallow tensor.
enum class BlockOrder : uint8_t { BlockMajor, ChannelMajor };

// These take and give [batch, channels, height, width].
Value buildDepthToSpace(graph::Builder &builder, Value input, int64_t block,
                        BlockOrder order);
Value buildSpaceToDepth(graph::Builder &builder, Value input, int64_t block,
                        BlockOrder order);

/// An amount for each axis, of at most kMaxElements. A negative one crops.
struct Padding {
  Extents before;
  Extents after;
};

Value buildConstantPad(graph::Builder &builder, Value input,
                       const Padding &padding, float value = 0);
/// `value` has rank 0.
Value buildComputedPad(graph::Builder &builder, Value input,
                       const Padding &padding, Value value);

enum class Border : uint8_t { Edge, Reflect, Wrap };

/// Pads with the elements that remain after cropping.
Value buildBorderPad(graph::Builder &builder, Value input,
                     const Padding &padding, Border border);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_IMPORT_DECOMPOSE_REARRANGEMENT_H
