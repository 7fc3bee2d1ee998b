// Normalizations.

#include "compiler/import/decompose/Normalizations.h"
#include "compiler/import/decompose/Axes.h"
#include "compiler/import/decompose/Functions.h"
#include "compiler/import/torch/Converter.h"

namespace mlir::precast::torch {

using graph::Shape;

/// The tensor `name`, or `fallback` in a tensor of `shape`.
static Expr getOrFilled(Node &node, StringRef name, double fallback,
                        ArrayRef<int64_t> shape) {
  return node.has(name) ? node.getPromoted(name)
                        : node.wrap(buildFilled(node.getBuilder(), fallback,
                                                shape, node.getResultType()));
}

/// An instance norm decomposes to this.
static Value normalizeByBatch(Node &node) {
  Expr x = node.get("input");
  if (x.getRank() < 2)
    return node.fail("expected a batch axis and channels");
  auto axes = llvm::to_vector(llvm::seq(x.getRank()));
  axes.erase(axes.begin() + 1);
  Shape column(x.getRank() - 1, 1);
  int64_t channels = column.front() = x.getShape()[1];
  Moments moments = buildMoments(x, axes);
  return moments.centered /
             buildSqrt(moments.variance + node.getNumber("eps")) *
             getOrFilled(node, "weight", 1, channels).reshape(column) +
         getOrFilled(node, "bias", 0, channels).reshape(column);
}

static Value convertBatchNorm(Node &node) {
  if (!node.has("running_mean"))
    return normalizeByBatch(node);
  if (node.getInt("training", 0) || node.getInt("use_input_stats", 0))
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
  if (shape.empty() || x.getExtents().take_back(shape.size()) != shape)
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
  return buildGroupNorm(
      x, node.getInt(node.has("group") ? "group" : "num_groups", channels),
      getOrFilled(node, "weight", 1, channels),
      getOrFilled(node, "bias", 0, channels), channels,
      node.getNumber("eps", 1e-5));
}

static Value convertWeightNorm(Node &node) {
  Expr direction = node.get("v");
  auto axes = llvm::to_vector(llvm::seq(direction.getRank()));
  // Here -1 means that no axis is kept.
  if (node.getInt("dim", 0) != -1)
    llvm::erase(axes, node.getAxis("dim", direction.getRank(), 0));
  return direction * (node.get("g") / buildLpNorm(direction, axes, 2));
}

static Value convertCosineSimilarity(Node &node) {
  Expr lhs = node.getPromoted("x1"), rhs = node.getPromoted("x2");
  Extents shape = (lhs * rhs).getExtents();
  int64_t axis = node.getAxis("dim", shape.size(), 1);
  if (node.hasFailed())
    return nullptr;
  auto normalize = [&](Expr x) {
    x = x.broadcast(shape);
    return x /
           buildLpNorm(x, axis, 2).clamp(node.getNumber("eps", 1e-8), INFINITY);
  };
  return dropAxes(buildSum(normalize(lhs) * normalize(rhs), axis), axis);
}

ArrayRef<Converter> getNormalizationConverters() {
  constexpr StringLiteral norm =
      "input normalized_shape weight bias eps cudnn_enable";
  static const Converter rows[] = {
      {"batch_norm native_batch_norm _native_batch_norm_legit "
       "_native_batch_norm_legit_no_training",
       "input weight bias running_mean running_var training momentum eps "
       "cudnn_enabled",
       convertBatchNorm},
      {"layer_norm native_layer_norm", norm, convertLastAxesNorm<true>},
      {"rms_norm", norm, convertLastAxesNorm<false>},
      {"group_norm native_group_norm",
       "input num_groups group weight bias eps cudnn_enabled N C HxW",
       convertGroupNorm},
      {"instance_norm",
       "input weight bias running_mean running_var use_input_stats momentum "
       "eps cudnn_enabled",
       [](Node &node) {
         return node.has("running_mean") ? convertBatchNorm(node)
                                         : convertGroupNorm(node);
       }},
      {"_weight_norm _weight_norm_interface", "v g dim", convertWeightNorm},
      {"cosine_similarity", "x1 x2 dim eps", convertCosineSimilarity},
  };
  return rows;
}

} // namespace mlir::precast::torch
