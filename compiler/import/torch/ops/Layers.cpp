// Convolutions, pools, resizing, products, norms and attention.

#include "compiler/import/decompose/Attention.h"
#include "compiler/import/decompose/Axes.h"
#include "compiler/import/decompose/Decompositions.h"
#include "compiler/import/decompose/Indexing.h"
#include "compiler/import/decompose/Normalizations.h"
#include "compiler/import/decompose/Resampling.h"
#include "compiler/import/decompose/SlidingWindows.h"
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
              " for " + Twine(axes) +
              " spatial axes; the input must have a batch axis");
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

/// Fails the node unless there is a batch, channels, and `axes` more; or any
/// number more, if that is zero.
static Expr getImage(Node &node, StringRef name, int64_t axes = 0) {
  Expr x = node.get(name);
  if (x.getRank() < 3 || (axes != 0 && x.getRank() != axes + 2))
    node.fail("expected a batch axis, channels and spatial axes, found " +
              graph::formatShape(x.getShape()));
  return x;
}

template <bool AlwaysTransposed>
static Value convertConv(Node &node) {
  Expr filter = getImage(node, "weight");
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
    } else if (count != x.getShape()[axis]) {
      Value averages = averageRanges(
          builder, x.wrap(moveAxis(builder, x, axis, last)), count);
      x = x.wrap(moveAxis(builder, averages, last, axis));
    }
  }
  return whole.empty() ? x : buildMean(x, whole);
}

template <Interpolation Kind>
static Value convertUpsample(Node &node) {
  Expr x = getImage(node, node.has("input") ? "input" : "self");
  Shape sizes = node.getInts("output_size");
  SmallVector<double> scales = node.getNumbers("scale_factors");
  if (node.hasFailed() ||
      sizes.size() + scales.size() + 2 != x.getShape().size() ||
      (!sizes.empty() && !scales.empty()))
    return node.fail("expected a size or a scale for each spatial axis");
  bool alignsCorners = node.getInt("align_corners", 0);
  SmallVector<ResizedAxis> axes = {{x.getShape()[0]}, {x.getShape()[1]}};
  for (auto [axis, extent] : llvm::enumerate(x.getShape().drop_front(2))) {
    double size =
        scales.empty() ? sizes[axis] : std::floor(extent * scales[axis]);
    if (std::isnan(size) || size < 1 || size > graph::kMaxElements)
      return node.fail("the result would be empty or too large");
    axes.push_back({static_cast<int64_t>(size)});
    if (!scales.empty() && !alignsCorners)
      axes.back().scale = scales[axis];
  }
  ResizeOptions options{Kind};
  if (Kind != Interpolation::Nearest)
    options.alignment =
        alignsCorners ? Alignment::Corners : Alignment::HalfPixel;
  return buildResize(node.getBuilder(), x, axes, options);
}

static Expr multiply(Node &node, Value lhs, Value rhs) {
  return node.wrap(lhs && rhs ? buildMatMul(node.getBuilder(), lhs, rhs)
                              : nullptr);
}

static Value convertLinear(Node &node) {
  Expr weights = node.get("weight");
  Value columns = weights.getRank() == 2
                      ? node.getBuilder().transpose(weights, {1, 0})
                      : weights;
  Expr product = multiply(node, node.get("input"), columns);
  return node.has("bias") ? product + node.get("bias") : product;
}

static Value convertAddMatMul(Node &node) {
  auto scale = [&](Expr x, StringRef name) {
    double factor = node.getNumber(name, 1);
    return factor == 1 ? x : x * factor;
  };
  Expr product =
      scale(multiply(node, node.get("mat1"), node.get("mat2")), "alpha");
  return node.getNumber("beta", 1) == 0 ? product
                                        : product + scale(node.get(), "beta");
}

/// The tensor `name`, or `fallback` in a tensor of `shape`.
static Expr getOrFilled(Node &node, StringRef name, double fallback,
                        ArrayRef<int64_t> shape) {
  return node.has(name) ? node.getPromoted(name)
                        : node.wrap(buildFilled(node.getBuilder(), fallback,
                                                shape, node.getResultType()));
}

static Value convertBatchNorm(Node &node) {
  if (node.getInt("training", 0) || !node.has("running_mean"))
    return node.fail(
        "training mode is not supported; call eval() before exporting");
  Expr mean = node.get("running_mean");
  return buildBatchNorm(node.getBuilder(), node.get("input"),
                        {getOrFilled(node, "weight", 1, mean.getShape()),
                         getOrFilled(node, "bias", 0, mean.getShape()), mean,
                         node.get("running_var")},
                        node.getNumber("eps"));
}

template <bool Centers>
static Value convertLastAxesNorm(Node &node) {
  Expr x = node.get("input");
  Shape shape = node.getInts("normalized_shape");
  if (shape.empty() || x.getShape().take_back(shape.size()) != ArrayRef(shape))
    return node.fail("the input does not end in " + graph::formatShape(shape));
  int64_t axis = x.getRank() - shape.size();
  Expr scale = getOrFilled(node, "weight", 1, shape);
  if (Centers)
    return buildLayerNorm(x, axis, scale, node.getOptional("bias"),
                          node.getNumber("eps", 1e-5));
  return buildRmsNorm(
      x, axis, scale,
      node.getNumber("eps", std::numeric_limits<float>::epsilon()));
}

/// N, C and HxW repeat the input's shape.
static Value convertGroupNorm(Node &node) {
  Expr x = node.get("input");
  if (x.getRank() < 2)
    return node.fail("expected a batch axis and channels");
  int64_t channels = x.getShape()[1];
  return buildGroupNorm(x,
                        node.getInt(node.has("group") ? "group" : "num_groups"),
                        getOrFilled(node, "weight", 1, channels),
                        getOrFilled(node, "bias", 0, channels), channels,
                        node.getNumber("eps", 1e-5));
}

static Value convertAttention(Node &node) {
  graph::Builder &builder = node.getBuilder();
  int64_t rank = node.get("query").getRank();
  if (node.getNumber("dropout_p", 0) != 0 || rank < 2 || rank > 4)
    return node.fail(
        "only attention of rank 2 to 4, without dropout, is supported");
  auto getHeads = [&](StringRef name) {
    return node.wrap(builder.expandToRank(node.get(name), 4));
  };
  Expr query = getHeads("query"), key = getHeads("key");
  AttentionOptions options;
  if (node.has("scale"))
    options.scale = node.getNumber("scale");
  if (node.has("attn_mask"))
    options.masks.push_back(node.get("attn_mask"));
  if (node.getInt("is_causal", 0))
    options.masks.push_back(
        node.wrap(buildDiagonalNumbers(builder, query.getShape()[2],
                                       key.getShape()[2])) <= 0);
  if (llvm::is_contained(options.masks, Value()))
    return nullptr;
  FailureOr<Attention> attention =
      buildAttention(builder, query, key, getHeads("value"), options);
  if (failed(attention))
    return nullptr;
  return builder.reshape(attention->output,
                         graph::getShape(attention->output).take_back(rank));
}

ArrayRef<Converter> getLayerConverters() {
  constexpr StringLiteral conv = "input weight bias stride padding dilation "
                                 "transposed output_padding groups";
  constexpr StringLiteral maxPool =
      "self kernel_size stride padding dilation ceil_mode";
  constexpr StringLiteral averagePool =
      "self kernel_size stride padding ceil_mode count_include_pad";
  constexpr StringLiteral upsample =
      "input self output_size align_corners scale_factors";
  constexpr StringLiteral norm =
      "input normalized_shape weight bias eps cudnn_enable";
  static const Converter rows[] = {
      {"conv1d conv2d conv3d convolution", conv, convertConv<false>},
      {"conv_transpose1d conv_transpose2d conv_transpose3d", conv,
       convertConv<true>},
      {"max_pool1d", maxPool, convertPool<1, true>},
      {"max_pool2d max_pool2d_with_indices", maxPool, convertPool<2, true>},
      {"max_pool3d max_pool3d_with_indices", maxPool, convertPool<3, true>},
      {"avg_pool1d", averagePool, convertPool<1, false>},
      {"avg_pool2d", averagePool, convertPool<2, false>},
      {"avg_pool3d", averagePool, convertPool<3, false>},
      {"adaptive_avg_pool1d", "self output_size",
       convertAdaptiveAveragePool<1>},
      {"adaptive_avg_pool2d _adaptive_avg_pool2d", "self output_size",
       convertAdaptiveAveragePool<2>},
      {"upsample_nearest1d upsample_nearest2d", upsample,
       convertUpsample<Interpolation::Nearest>},
      {"upsample_linear1d upsample_bilinear2d", upsample,
       convertUpsample<Interpolation::Linear>},
      {"upsample_bicubic2d", upsample, convertUpsample<Interpolation::Cubic>},
      {"matmul mm bmm", "self other mat2",
       [](Node &node) -> Value {
         return multiply(node, node.get(),
                         node.get(node.has("other") ? "other" : "mat2"));
       }},
      {"linear", "input weight bias", convertLinear},
      {"addmm", "self mat1 mat2 beta alpha", convertAddMatMul},
      {"batch_norm _native_batch_norm_legit_no_training",
       "input weight bias running_mean running_var training momentum eps "
       "cudnn_enabled",
       convertBatchNorm},
      {"layer_norm native_layer_norm", norm, convertLastAxesNorm<true>},
      {"rms_norm", norm, convertLastAxesNorm<false>},
      {"group_norm native_group_norm",
       "input num_groups group weight bias eps cudnn_enabled N C HxW",
       convertGroupNorm},
      {"scaled_dot_product_attention",
       "query key value attn_mask dropout_p is_causal scale enable_gqa",
       convertAttention},
  };
  return rows;
}

} // namespace mlir::precast::torch
