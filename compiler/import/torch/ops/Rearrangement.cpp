// Ops that repeat, join or reorder elements.

#include "compiler/import/decompose/Rearrangement.h"
#include "compiler/import/decompose/Axes.h"
#include "compiler/import/decompose/Indexing.h"
#include "compiler/import/torch/Converter.h"

namespace mlir::precast::torch {

using graph::Shape;

static Value convertRepeat(Node &node) {
  Extents repeats = node.getSizes(node.has("dims") ? "dims" : "repeats");
  Expr x =
      node.wrap(node.getBuilder().expandToRank(node.get(), repeats.size()));
  if (!x)
    return nullptr;
  repeats.insert(repeats.begin(), x.getRank() - repeats.size(), 1);
  return buildTile(node.getBuilder(), x, repeats);
}

/// The input, flattened unless the argument `axes` is given.
static Expr getFlatUnless(Node &node, StringRef axes) {
  Expr x = node.get();
  return node.getInts(axes).empty() ? x.flatten() : x;
}

static Value convertRepeatInterleave(Node &node) {
  if (node.isTensor("repeats"))
    return node.fail(
        "a tensor of repeats gives a size that depends on the data");
  Expr x = getFlatUnless(node, "dim");
  int64_t axis = node.getAxis("dim", x.getRank(), 0);
  if (node.hasFailed())
    return nullptr;
  Extents shape(x.getExtents()), spread = shape;
  spread.insert(spread.begin() + axis + 1, node.getSize("repeats"));
  x = x.wrap(addAxis(node.getBuilder(), x, axis + 1)).broadcast(spread);
  if (x)
    shape[axis] = shape[axis] * spread[axis + 1];
  return x.reshape(shape);
}

static Value convertRoll(Node &node) {
  graph::Builder &builder = node.getBuilder();
  Expr x = getFlatUnless(node, "dims");
  Shape shifts = node.getInts("shifts"), axes = node.getInts("dims");
  if (axes.empty())
    axes = {0};
  for (auto [shift, given] : llvm::zip(shifts, axes)) {
    FailureOr<int64_t> axis = normalizeAxis(given, x.getRank(), node.getLoc());
    if (failed(axis))
      return nullptr;
    Extent extent = x.getExtents()[*axis];
    if (Extent moved = floorMod(shift, max(extent, 1)); moved != 0)
      x = x.wrap(
          builder.concat({sliceAlong(builder, x, *axis, extent - moved, moved),
                          sliceAlong(builder, x, *axis, 0, extent - moved)},
                         *axis));
  }
  return x.reshape(node.get().getExtents());
}

static Value convertFlip(Node &node) {
  Expr x = node.get();
  for (int64_t axis : node.getAxes("dims", x.getRank()))
    x = x.wrap(reverseAlong(node.getBuilder(), x, axis));
  return x;
}

template <bool ToSpace>
static Value convertPixelShuffle(Node &node) {
  Expr x = node.get();
  if (x.getRank() < 3)
    return node.fail("expected channels and two spatial axes");
  Extents batch(x.getExtents().drop_back(3)), images = {batch.getProduct()};
  llvm::append_range(images, x.getExtents().take_back(3));
  x = x.wrap((ToSpace ? buildDepthToSpace : buildSpaceToDepth)(
      node.getBuilder(), x.reshape(images),
      node.getInt(ToSpace ? "upscale_factor" : "downscale_factor"),
      BlockOrder::ChannelMajor));
  llvm::append_range(batch, x.getExtents().take_back(3));
  return x.reshape(batch);
}

static Value convertChannelShuffle(Node &node) {
  Expr x = node.get();
  int64_t groups = node.getInt("groups");
  if (x.getRank() < 2 || groups < 1)
    return node.fail("expected channels, and at least one group");
  Extents shape = x.getExtents();
  Value grouped = x.reshape({shape[0], groups, floorDiv(shape[1], groups),
                             shape.drop_front(2).getProduct()});
  return x.wrap(node.getBuilder().transpose(grouped, {0, 2, 1, 3}))
      .reshape(shape);
}

static Value broadcastTogether(Node &node, ArrayRef<Value> tensors) {
  if (llvm::is_contained(tensors, Value()))
    return node.fail("expected tensors");
  // Only its shape is wanted.
  Expr common = node.wrap(buildIndex(node.getBuilder(), 0));
  for (Value tensor : tensors)
    common = common + node.wrap(tensor).toI64();
  return node.giveAll(llvm::map_to_vector(tensors, [&](Value tensor) -> Value {
    return node.wrap(tensor).broadcast(common.getExtents());
  }));
}

static Value convertMeshGrid(Node &node) {
  SmallVector<Value> lines = node.getTensors("tensors");
  bool swapsFirstTwo =
      node.getString("indexing", "ij") == "xy" && lines.size() > 1;
  for (auto [index, line] : llvm::enumerate(lines)) {
    Extents shape(lines.size(), 1);
    shape[swapsFirstTwo && index < 2 ? 1 - index : index] =
        node.wrap(line).getExtents().getProduct();
    line = node.wrap(line).reshape(shape);
  }
  return broadcastTogether(node, lines);
}

template <bool Stacks>
static Value convertJoin(Node &node) {
  SmallVector<Value> all = node.getTensors("tensors"), parts;
  if (all.empty() || llvm::is_contained(all, Value()))
    return node.fail("expected tensors to join");
  // For old code's sake, `cat` skips an empty vector beside tensors of any
  // rank.
  for (Value part : all)
    if (Stacks || getExtents(part) != Extents{0})
      parts.push_back(node.wrap(part).castTo(node.getResultType()));
  if (parts.empty())
    return all.front();
  int64_t axis =
      node.getAxis("dim", graph::getShape(parts.front()).size() + Stacks, 0);
  return Stacks ? stackAlong(node.getBuilder(), parts, axis)
                : node.getBuilder().concat(parts, axis);
}

/// The amounts come in pairs, from the last axis backwards.
static Value pad(Node &node, StringRef mode) {
  Expr x = node.get();
  Extents amounts = node.getSizes(node.has("pad") ? "pad" : "padding");
  if (amounts.size() % 2 != 0 || amounts.size() > 2 * x.getShape().size() ||
      llvm::any_of(amounts, [](const Extent &amount) {
        return amount.getMin() < -graph::kMaxElements ||
               amount.getMax() > graph::kMaxElements;
      }))
    return node.fail("cannot pad by " + graph::formatShape(amounts));
  Padding padding{Shape(x.getRank()), Shape(x.getRank())};
  for (auto [index, amount] : llvm::enumerate(amounts))
    (index % 2 ? padding.after : padding.before)[x.getRank() - 1 - index / 2] =
        amount;
  if (mode == "constant") {
    constexpr double kMaxExactInF32 = 1 << 24;
    double value = node.getNumber("value", 0);
    bool fits = x.isFloat() ? x.isF32() || float(value) == value
                            : std::abs(value) <= kMaxExactInF32;
    return fits ? buildConstantPad(node.getBuilder(), x, padding, value)
                : buildComputedPad(node.getBuilder(), x, padding,
                                   node.getPromoted("value"));
  }
  if (!llvm::is_contained({"reflect", "circular", "replicate"}, mode))
    return node.fail("the mode \"" + mode + "\" is not supported");
  return buildBorderPad(node.getBuilder(), x, padding,
                        mode == "reflect"    ? Border::Reflect
                        : mode == "circular" ? Border::Wrap
                                             : Border::Edge);
}

template <bool Upper>
static Value convertTriangle(Node &node) {
  graph::Builder &builder = node.getBuilder();
  return buildTriangle(builder, node.get(),
                       buildIndex(builder, node.getSize("diagonal", 0)), Upper);
}

ArrayRef<Converter> getRearrangementConverters() {
  static const Converter rows[] = {
      {"repeat tile", "self repeats dims", convertRepeat},
      {"repeat_interleave", "self repeats dim output_size",
       convertRepeatInterleave},
      {"roll", "self shifts dims", convertRoll},
      {"flip", "self dims", convertFlip},
      {"pixel_shuffle", "self upscale_factor", convertPixelShuffle<true>},
      {"pixel_unshuffle", "self downscale_factor", convertPixelShuffle<false>},
      {"channel_shuffle", "self groups", convertChannelShuffle},
      {"meshgrid", "tensors indexing", convertMeshGrid},
      {"broadcast_tensors", "tensors",
       [](Node &node) {
         return broadcastTogether(node, node.getTensors("tensors"));
       }},
      {"cat concat concatenate", "tensors dim", convertJoin<false>},
      {"stack", "tensors dim", convertJoin<true>},
      {"pad constant_pad_nd", "self pad mode value",
       [](Node &node) {
         return pad(node, node.getString("mode", "constant"));
       }},
      {"reflection_pad1d reflection_pad2d reflection_pad3d", "self padding",
       [](Node &node) { return pad(node, "reflect"); }},
      {"replication_pad1d replication_pad2d replication_pad3d", "self padding",
       [](Node &node) { return pad(node, "replicate"); }},
      {"tril", "self diagonal", convertTriangle<false>},
      {"triu", "self diagonal", convertTriangle<true>},
  };
  return rows;
}

} // namespace mlir::precast::torch
