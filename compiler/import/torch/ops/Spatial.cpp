// Convolutions and pools.

#include "compiler/import/decompose/Axes.h"
#include "compiler/import/decompose/Products.h"
#include "compiler/import/decompose/Rearrangement.h"
#include "compiler/import/decompose/Reductions.h"
#include "compiler/import/decompose/SlidingWindows.h"
#include "compiler/import/decompose/Windows.h"
#include "compiler/import/torch/Converter.h"

namespace mlir::precast::torch {

using graph::Shape;

/// One value may stand for all the spatial axes.
static Shape getSpatial(Node &node, StringRef name, size_t axes,
                        ArrayRef<int64_t> fallback, int64_t least) {
  Shape values = node.getInts(name);
  if (values.empty())
    values.assign(fallback);
  if (values.size() == 1)
    values.assign(axes, int64_t(values.front()));
  if (values.size() != axes || llvm::any_of(values, [&](int64_t value) {
        return value < least || value > INT32_MAX;
      })) {
    node.fail("\"" + name + "\" cannot be " + graph::formatShape(values) +
              " for " + Twine(axes) + " spatial axes");
    values.assign(axes, 1);
  }
  return values;
}

static WindowOptions getWindow(Node &node, ArrayRef<int64_t> size,
                               ArrayRef<int64_t> defaultStrides) {
  Shape pads = getSpatial(node, "padding", size.size(), 0, 0);
  return {Shape(size),
          getSpatial(node, "stride", size.size(), defaultStrides, 1),
          getSpatial(node, "dilation", size.size(), 1, 1),
          pads,
          pads,
          node.getInt("ceil_mode", 0) != 0};
}

/// Gives a batch of one to a tensor that has only channels and `axes` more.
static Expr getImage(Node &node, StringRef name, int64_t axes) {
  Expr x = node.get(name);
  if (axes < 1 || (x.getRank() != axes + 1 && x.getRank() != axes + 2))
    return node.fail("expected channels and " + Twine(axes) +
                     " spatial axes, found " +
                     graph::formatShape(x.getShape()));
  return x.wrap(node.getBuilder().expandToRank(x, axes + 2));
}

/// Takes that batch axis from the results again.
template <Value (*Convert)(Node &)>
static Value allowUnbatched(Node &node) {
  size_t rank = node.get(node.has("input") ? "input" : "self").getRank();
  auto restore = [&](Value result) -> Value {
    Expr x = node.wrap(result);
    return x.reshape(x.getExtents().take_back(rank));
  };
  Value first = restore(Convert(node));
  llvm::transform(node.furtherResults, node.furtherResults.begin(), restore);
  return first;
}

template <bool AlwaysTransposed>
static Value convertConv(Node &node) {
  Expr filter = node.get("weight");
  Expr x = getImage(node, "input", filter.getRank() - 2);
  if (node.hasFailed())
    return nullptr;
  WindowOptions window = getWindow(node, filter.getShape().drop_front(2), 1);
  Shape extra = getSpatial(node, "output_padding", window.size.size(), 0, 0);
  bool keepsSize = node.getString("padding", "") == "same";
  for (size_t axis = 0; axis < extra.size(); ++axis) {
    int64_t missing =
        keepsSize ? (window.size[axis] - 1) * window.dilations[axis] : 0;
    window.padsBefore[axis] += missing / 2;
    window.padsAfter[axis] += missing - missing / 2 - extra[axis];
  }
  Value bias = node.getOptional("bias");
  int64_t groups = node.getInt("groups", 1);
  if (AlwaysTransposed || node.getInt("transposed", 0))
    return buildConvTranspose(node.getBuilder(), x, filter, bias, window,
                              groups);
  return buildConv(node.getBuilder(), x, filter, bias, window, groups);
}

template <size_t Axes, bool Maximum>
static Value convertPool(Node &node) {
  Expr x = getImage(node, "self", Axes);
  Shape size = getSpatial(node, "kernel_size", Axes, {}, 1);
  WindowOptions window = getWindow(node, size, size);
  if (node.hasFailed())
    return nullptr;
  if (node.isResultUsed(1) && node.expectStaticInputs())
    node.furtherResults = {buildMaxPoolIndices(node.getBuilder(), x, window,
                                               /*isColumnMajor=*/false)};
  return Maximum ? buildMaxPool(node.getBuilder(), x, window)
                 : buildAveragePool(node.getBuilder(), x, window,
                                    node.getInt("count_include_pad", 1));
}

/// Averages overlapping ranges of the last axis, as a product with their
/// weights.
static Value averageRanges(graph::Builder &builder, Expr x, int64_t count) {
  if (!x ||
      failed(verifyTableShape({x.getShape().back(), count}, builder.getLoc())))
    return nullptr;
  int64_t extent = x.getShape().back();
  std::vector<double> weights(extent * count);
  for (int64_t range = 0; range < count; ++range) {
    int64_t begin = range * extent / count;
    int64_t end = llvm::divideCeil((range + 1) * extent, count);
    for (int64_t position = begin; position < end; ++position)
      weights[position * count + range] = 1.0 / (end - begin);
  }
  return buildMatMul(
      builder, x, buildTable(builder, weights, {extent, count}, x.getType()));
}

template <size_t Axes>
static Value convertAdaptiveAveragePool(Node &node) {
  Expr x = getImage(node, "self", Axes);
  Shape counts = getSpatial(node, "output_size", Axes, {}, 1);
  if (node.hasFailed())
    return nullptr;
  graph::Builder &builder = node.getBuilder();
  Shape whole;
  for (int64_t axis = 2, last = Axes + 1; x && axis <= last; ++axis) {
    int64_t count = counts[axis - 2];
    if (count == 1) {
      whole.push_back(axis);
    } else if (count != x.getExtents()[axis]) {
      if (failed(expectConstant(x.getExtents()[axis], node.getLoc())))
        return nullptr;
      Value averages = averageRanges(
          builder, x.wrap(moveAxis(builder, x, axis, last)), count);
      x = x.wrap(moveAxis(builder, averages, last, axis));
    }
  }
  return whole.empty() ? x : buildMean(x, whole);
}

template <size_t Axes>
static Value convertAdaptiveMaxPool(Node &node) {
  Expr x = getImage(node, "self", Axes);
  Shape counts = getSpatial(node, "output_size", Axes, {}, 1);
  if (node.hasFailed())
    return nullptr;
  graph::Builder &builder = node.getBuilder();
  if (x.getExtents().take_back(Axes).varies() && llvm::product_of(counts) == 1)
    return buildMaximum(x, llvm::to_vector(llvm::seq<int64_t>(2, Axes + 2)));
  if (failed(expectConstant(x.getExtents().take_back(Axes).getProduct(),
                            node.getLoc())))
    return nullptr;
  Shape ones(Axes, 1), zeros(Axes, 0), size;
  // Where ranges overlap or differ in length, repeating elements makes them
  // adjacent and equal.
  for (auto [index, count] : llvm::enumerate(counts)) {
    int64_t axis = index + 2, extent = x ? x.getShape()[axis] : 0;
    bool divides = extent % count == 0;
    size.push_back(extent / count + (divides ? 0 : 2));
    if (divides)
      continue;
    if (failed(verifyTableShape({count, size.back()}, node.getLoc())))
      return nullptr;
    Shape sources;
    for (int64_t range = 0; range < count; ++range)
      for (int64_t tap = 0; tap < size.back(); ++tap)
        sources.push_back(std::min<int64_t>(
            range * extent / count + tap,
            llvm::divideCeil((range + 1) * extent, count) - 1));
    x = x.wrap(gatherAlong(builder, x, axis, sources));
  }
  return x ? buildMaxPool(builder, x, {size, size, ones, zeros, zeros})
           : nullptr;
}

static WindowOptions getColumnWindow(Node &node) {
  return getWindow(node, getSpatial(node, "kernel_size", 2, {}, 1), 1);
}

static Value convertImageToColumns(Node &node) {
  graph::Builder &builder = node.getBuilder();
  Expr x = getImage(node, "self", 2);
  WindowOptions window = getColumnWindow(node);
  if (node.hasFailed())
    return nullptr;
  Shape pads = {0, 0, window.padsBefore[0], window.padsBefore[1]};
  x = x.wrap(builder.pad(x, pads, pads));
  // Each spatial axis becomes its taps and then its windows.
  for (int64_t axis = 1; x && axis >= 0; --axis) {
    int64_t slack = x.getShape()[axis + 2] - getCoveredExtent(window, axis, 1);
    if (slack < 0)
      return node.fail("the window is larger than the image");
    Expr taps = x.wrap(
        buildPositions(builder, window.size[axis], 1, window.dilations[axis]));
    Expr starts = x.wrap(buildPositions(
        builder, slack / window.strides[axis] + 1, 0, window.strides[axis]));
    x = x.wrap(gatherAlong(builder, x, axis + 2, Value(taps + starts)));
  }
  x = x.wrap(builder.transpose(x, {0, 1, 2, 4, 3, 5}));
  if (!x)
    return nullptr;
  ArrayRef<int64_t> shape = x.getShape();
  Shape columns = {shape[0], shape[1] * shape[2] * shape[3],
                   shape[4] * shape[5]};
  return x.reshape(ArrayRef(columns).take_back(node.get().getRank() - 1));
}

static Value convertColumnsToImage(Node &node) {
  Expr x = getImage(node, "self", 1);
  Shape extents = getSpatial(node, "output_size", 2, {}, 1);
  WindowOptions window = getColumnWindow(node);
  if (node.hasFailed())
    return nullptr;
  x = x.wrap(buildColumnsToImage(node.getBuilder(), x, extents, window));
  return x.reshape(x.getShape().take_back(node.get().getRank() + 1));
}

ArrayRef<Converter> getSpatialConverters() {
  constexpr StringLiteral conv = "input weight bias stride padding dilation "
                                 "transposed output_padding groups";
  constexpr StringLiteral maxPool =
      "self kernel_size stride padding dilation ceil_mode";
  constexpr StringLiteral averagePool =
      "self kernel_size stride padding ceil_mode count_include_pad";
  static const Converter rows[] = {
      {"conv1d conv2d conv3d convolution", conv,
       allowUnbatched<convertConv<false>>},
      {"conv_transpose1d conv_transpose2d conv_transpose3d", conv,
       allowUnbatched<convertConv<true>>},
      {"max_pool1d max_pool1d_with_indices", maxPool,
       allowUnbatched<convertPool<1, true>>},
      {"max_pool2d max_pool2d_with_indices", maxPool,
       allowUnbatched<convertPool<2, true>>},
      {"max_pool3d max_pool3d_with_indices", maxPool,
       allowUnbatched<convertPool<3, true>>},
      {"avg_pool1d", averagePool, allowUnbatched<convertPool<1, false>>},
      {"avg_pool2d", averagePool, allowUnbatched<convertPool<2, false>>},
      {"avg_pool3d", averagePool, allowUnbatched<convertPool<3, false>>},
      {"adaptive_avg_pool1d", "self output_size",
       allowUnbatched<convertAdaptiveAveragePool<1>>},
      {"adaptive_avg_pool2d _adaptive_avg_pool2d", "self output_size",
       allowUnbatched<convertAdaptiveAveragePool<2>>},
      {"adaptive_avg_pool3d _adaptive_avg_pool3d", "self output_size",
       allowUnbatched<convertAdaptiveAveragePool<3>>},
      {"adaptive_max_pool1d", "self output_size",
       allowUnbatched<convertAdaptiveMaxPool<1>>},
      {"adaptive_max_pool2d", "self output_size",
       allowUnbatched<convertAdaptiveMaxPool<2>>},
      {"adaptive_max_pool3d", "self output_size",
       allowUnbatched<convertAdaptiveMaxPool<3>>},
      {"im2col", "self kernel_size dilation padding stride",
       onStatic<convertImageToColumns>},
      {"col2im", "self output_size kernel_size dilation padding stride",
       onStatic<convertColumnsToImage>},
  };
  return rows;
}

} // namespace mlir::precast::torch
