#include "compiler/import/decompose/Rearrangement.h"

#include "compiler/import/decompose/Functions.h"

namespace mlir::precast {

using graph::formatShape;

Value buildExpand(graph::Builder &builder, Value input, const Extents &shape) {
  Extents own = getExtents(input);
  Extents result(std::max(own.size(), shape.size()) - shape.size(), 1);
  llvm::append_range(result, shape);
  for (auto [extent, wanted] :
       llvm::zip(llvm::reverse(own), llvm::reverse(result))) {
    if (wanted == 1)
      wanted = extent;
    if (extent != 1 && extent != wanted &&
        !(extent.varies() && wanted.varies())) {
      emitError(builder.getLoc()) << "cannot expand " << formatShape(own)
                                  << " to " << formatShape(shape);
      return nullptr;
    }
  }
  return builder.broadcast(input, result);
}

Value buildTile(graph::Builder &builder, Value input, const Extents &repeats) {
  Extents shape(getExtents(input));
  if (repeats.size() != shape.size() ||
      llvm::any_of(repeats,
                   [](const Extent &count) { return count.getMax() < 0; })) {
    emitError(builder.getLoc()) << "cannot repeat " << formatShape(shape)
                                << " by " << formatShape(repeats);
    return nullptr;
  }
  // One axis at a time, since all at once would double the rank.
  for (auto [axis, count] : llvm::enumerate(repeats)) {
    if (count == 1)
      continue;
    Extent outer = shape.take_front(axis).getProduct();
    Extent inner = shape.drop_front(axis + 1).getProduct();
    input = builder.reshape(input, {outer, 1, shape[axis], inner});
    input = builder.broadcast(input, {outer, count, shape[axis], inner});
    if (!input)
      return nullptr;
    shape[axis] = shape[axis] * count;
  }
  return builder.reshape(input, shape);
}

static bool isBlockSize(int64_t block) {
  return block > 0 && block <= INT32_MAX;
}

Value buildDepthToSpace(graph::Builder &builder, Value input, int64_t block,
                        BlockOrder order) {
  Extents shape = getExtents(input);
  if (shape.size() != 4 || !isBlockSize(block) ||
      floorMod(shape[1], block * block) != 0) {
    emitError(builder.getLoc())
        << "cannot spread the channels of " << formatShape(shape)
        << " over blocks of " << block;
    return nullptr;
  }
  Extent batch = shape[0], channels = floorDiv(shape[1], block * block);
  Extent height = shape[2], width = shape[3];

  // Channels-last, so that the transposes of nearby convolutions cancel.
  Value blocks = builder.toChannelsLast(input);
  if (order == BlockOrder::BlockMajor)
    blocks = builder.transpose(
        builder.reshape(blocks, {batch, height, width, block, block, channels}),
        {0, 1, 3, 2, 4, 5});
  else
    blocks = builder.transpose(
        builder.reshape(blocks, {batch, height, width, channels, block, block}),
        {0, 1, 4, 2, 5, 3});
  if (!blocks)
    return nullptr;
  return builder.toChannelsFirst(builder.reshape(
      blocks, {batch, height * block, width * block, channels}));
}

Value buildSpaceToDepth(graph::Builder &builder, Value input, int64_t block,
                        BlockOrder order) {
  Extents shape = getExtents(input);
  if (shape.size() != 4 || !isBlockSize(block) ||
      floorMod(shape[2], block).getMin() > 0 ||
      floorMod(shape[3], block).getMin() > 0) {
    emitError(builder.getLoc())
        << "cannot cut " << formatShape(shape) << " into blocks of " << block;
    return nullptr;
  }
  Extent batch = shape[0], channels = shape[1];
  Extent height = floorDiv(shape[2], block), width = floorDiv(shape[3], block);
  Value blocks =
      builder.reshape(builder.toChannelsLast(input),
                      {batch, height, block, width, block, channels});
  blocks = order == BlockOrder::BlockMajor
               ? builder.transpose(blocks, {0, 1, 3, 2, 4, 5})
               : builder.transpose(blocks, {0, 1, 3, 5, 2, 4});
  if (!blocks)
    return nullptr;
  return builder.toChannelsFirst(builder.reshape(
      blocks, {batch, height, width, channels * block * block}));
}

static Extents keepPositive(Extents amounts) {
  for (Extent &amount : amounts)
    amount = max(amount, 0);
  return amounts;
}

/// Applies the negative amounts.
static Value crop(graph::Builder &builder, Value input,
                  const Padding &padding) {
  if (!input)
    return nullptr;
  SmallVector<Stretch> kept;
  for (auto [axis, extent, before, after] :
       llvm::enumerate(getExtents(input), padding.before, padding.after))
    kept.push_back({int64_t(axis), max(0 - before, 0),
                    extent + min(before, 0) + min(after, 0)});
  return buildSlice(builder, input, kept);
}

// Padding comes first in these two, as a crop may reach into the opposite pad.

Value buildConstantPad(graph::Builder &builder, Value input,
                       const Padding &padding, float value) {
  if (input && (padding.before.varies() || padding.after.varies()))
    return buildComputedPad(
        builder, input, padding,
        buildFilled(builder, value, {}, graph::getElementType(input)));
  return crop(builder,
              builder.pad(input, graph::getBounds(keepPositive(padding.before)),
                          graph::getBounds(keepPositive(padding.after)), value),
              padding);
}

Value buildComputedPad(graph::Builder &builder, Value input,
                       const Padding &padding, Value value) {
  for (auto [axis, before, after] :
       llvm::enumerate(padding.before, padding.after)) {
    SmallVector<Value, 3> parts;
    auto addPad = [&, axis = axis](const Extent &amount) {
      Extents shape = getExtents(input);
      shape[axis] = max(amount, 0);
      if (amount.getMax() > 0)
        parts.push_back(builder.broadcast(value, shape));
    };
    addPad(before);
    parts.push_back(input);
    addPad(after);
    input = builder.concat(parts, static_cast<int64_t>(axis));
    if (!input)
      return nullptr;
  }
  return crop(builder, input, padding);
}

/// For each of some `positions`, the element of an axis of `extent` that is
/// there.
static Expr findSources(Expr positions, const Extent &extent, Border border) {
  if (border == Border::Wrap)
    return buildFloorMod(positions, positions.integer(extent));
  if (border == Border::Edge)
    return positions.combine<graph::MaxOp>(positions.integer(0))
        .combine<graph::MinOp>(positions.integer(extent - 1));
  Expr period = positions.integer(max(2 * (extent - 1), 1));
  Expr phase = buildFloorMod(positions, period);
  return phase.combine<graph::MinOp>(period - phase);
}

Value buildBorderPad(graph::Builder &builder, Value input,
                     const Padding &padding, Border border) {
  input = crop(builder, input, padding);
  for (auto [axis, before, after] : llvm::enumerate(
           keepPositive(padding.before), keepPositive(padding.after))) {
    if (!input || before + after == 0)
      continue;
    Extent extent = getExtents(input)[axis];
    if (extent == 0) {
      emitError(builder.getLoc())
          << "axis " << axis << " has no elements to pad with";
      return nullptr;
    }
    Expr positions(builder, buildPositions(builder, before + extent + after));
    input = gatherAlong(builder, input, int64_t(axis),
                        Value(findSources(positions - positions.integer(before),
                                          extent, border)));
  }
  return input;
}

} // namespace mlir::precast
