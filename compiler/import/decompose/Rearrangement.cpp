#include "compiler/import/decompose/Rearrangement.h"

#include "compiler/import/decompose/Axes.h"

namespace mlir::precast {

using graph::formatShape;
using graph::getShape;
using graph::Shape;

Value buildExpand(graph::Builder &builder, Value input,
                  ArrayRef<int64_t> shape) {
  ArrayRef<int64_t> own = getShape(input);
  Shape result(std::max(own.size(), shape.size()) - shape.size(), 1);
  llvm::append_range(result, shape);
  for (auto [extent, wanted] :
       llvm::zip(llvm::reverse(own), llvm::reverse(result))) {
    if (wanted == 1)
      wanted = extent;
    if (extent != 1 && extent != wanted) {
      emitError(builder.getLoc()) << "cannot expand " << formatShape(own)
                                  << " to " << formatShape(shape);
      return nullptr;
    }
  }
  return builder.broadcast(input, result);
}

Value buildTile(graph::Builder &builder, Value input,
                ArrayRef<int64_t> repeats) {
  Shape shape(getShape(input));
  if (repeats.size() != shape.size() ||
      llvm::any_of(repeats, [](int64_t count) { return count < 0; })) {
    emitError(builder.getLoc()) << "cannot repeat " << formatShape(shape)
                                << " by " << formatShape(repeats);
    return nullptr;
  }
  // One axis at a time, since all at once would double the rank.
  for (auto [axis, count] : llvm::enumerate(repeats)) {
    if (count == 1)
      continue;
    int64_t outer =
        ShapedType::getNumElements(ArrayRef(shape).take_front(axis));
    int64_t inner =
        ShapedType::getNumElements(ArrayRef(shape).drop_front(axis + 1));
    input = builder.reshape(input, {outer, 1, shape[axis], inner});
    input = builder.broadcast(input, {outer, count, shape[axis], inner});
    if (!input)
      return nullptr;
    shape[axis] *= count;
  }
  return builder.reshape(input, shape);
}

static bool isBlockSize(int64_t block) {
  return block > 0 && block <= INT32_MAX;
}

Value buildDepthToSpace(graph::Builder &builder, Value input, int64_t block,
                        BlockOrder order) {
  ArrayRef<int64_t> shape = getShape(input);
  if (shape.size() != 4 || !isBlockSize(block) || shape[1] % (block * block)) {
    emitError(builder.getLoc())
        << "cannot spread the channels of " << formatShape(shape)
        << " over blocks of " << block;
    return nullptr;
  }
  int64_t batch = shape[0], channels = shape[1] / (block * block);
  int64_t height = shape[2], width = shape[3];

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
  ArrayRef<int64_t> shape = getShape(input);
  if (shape.size() != 4 || !isBlockSize(block) || shape[2] % block ||
      shape[3] % block) {
    emitError(builder.getLoc())
        << "cannot cut " << formatShape(shape) << " into blocks of " << block;
    return nullptr;
  }
  int64_t batch = shape[0], channels = shape[1];
  int64_t height = shape[2] / block, width = shape[3] / block;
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

static Shape keepPositive(ArrayRef<int64_t> amounts) {
  return llvm::map_to_vector<4>(
      amounts, [](int64_t amount) { return std::max<int64_t>(amount, 0); });
}

/// Applies the negative amounts.
static Value crop(graph::Builder &builder, Value input,
                  const Padding &padding) {
  if (!input)
    return nullptr;
  Shape shape(getShape(input)), starts;
  for (auto [extent, before, after] :
       llvm::zip_equal(shape, padding.before, padding.after)) {
    starts.push_back(std::max<int64_t>(-before, 0));
    extent -= starts.back() + std::max<int64_t>(-after, 0);
  }
  return builder.slice(input, starts, Shape(shape.size(), 1), shape);
}

// Padding comes first in these two, as a crop may reach into the opposite pad.

Value buildConstantPad(graph::Builder &builder, Value input,
                       const Padding &padding, float value) {
  return crop(builder,
              builder.pad(input, keepPositive(padding.before),
                          keepPositive(padding.after), value),
              padding);
}

Value buildComputedPad(graph::Builder &builder, Value input,
                       const Padding &padding, Value value) {
  for (auto [axis, before, after] :
       llvm::enumerate(padding.before, padding.after)) {
    SmallVector<Value, 3> parts;
    auto addPad = [&, axis = axis](int64_t amount) {
      Shape shape(getShape(input));
      shape[axis] = amount;
      if (amount > 0)
        parts.push_back(builder.broadcast(value, shape));
    };
    addPad(before);
    parts.push_back(input);
    addPad(after);
    input = joinAlong(builder, parts, static_cast<int64_t>(axis));
    if (!input)
      return nullptr;
  }
  return crop(builder, input, padding);
}

static int64_t findSource(int64_t position, int64_t extent, Border border) {
  if (border == Border::Wrap)
    return llvm::mod(position, extent);
  if (border == Border::Edge || extent == 1)
    return std::clamp<int64_t>(position, 0, extent - 1);
  int64_t period = 2 * (extent - 1);
  int64_t phase = llvm::mod(position, period);
  return std::min(phase, period - phase);
}

Value buildBorderPad(graph::Builder &builder, Value input,
                     const Padding &padding, Border border) {
  input = crop(builder, input, padding);
  Shape allBefore = keepPositive(padding.before);
  Shape allAfter = keepPositive(padding.after);
  for (int64_t axis : llvm::seq<int64_t>(allBefore.size())) {
    int64_t before = allBefore[axis], after = allAfter[axis];
    if (!input || before + after == 0)
      continue;
    int64_t extent = getShape(input)[axis];
    if (extent == 0) {
      emitError(builder.getLoc())
          << "axis " << axis << " has no elements to pad with";
      return nullptr;
    }
    if (failed(verifyTableShape(before + extent + after, builder.getLoc())))
      return nullptr;
    SmallVector<int64_t> sources;
    for (int64_t position = -before; position < extent + after; ++position)
      sources.push_back(findSource(position, extent, border));
    input = gatherAlong(builder, input, axis, sources);
  }
  return input;
}

} // namespace mlir::precast
