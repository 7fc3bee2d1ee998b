// Matrix products, and attention.

#include "compiler/import/decompose/Products.h"
#include "compiler/import/decompose/Attention.h"
#include "compiler/import/decompose/Einsum.h"
#include "compiler/import/decompose/Indexing.h"
#include "compiler/import/torch/Converter.h"
#include "compiler/import/torch/ops/Quantized.h"

namespace mlir::precast::torch {

using graph::Shape;

static Expr multiply(Node &node, Value lhs, Value rhs) {
  if (!lhs || !rhs)
    return node.wrap(nullptr);
  Value product = matchIntegerProduct(node.wrap(lhs), node.wrap(rhs));
  return node.wrap(product ? product
                           : buildMatMul(node.getBuilder(), lhs, rhs));
}

static Value convertMatMul(Node &node) {
  for (StringRef name : {"other", "mat2", "vec"})
    if (node.has(name))
      return multiply(node, node.get(), node.get(name));
  return multiply(node, node.get(), node.get("tensor"));
}

static Value convertLinear(Node &node) {
  Expr weights = node.get("weight");
  Value columns = weights.getRank() == 2
                      ? node.getBuilder().transpose(weights, {1, 0})
                      : weights;
  Expr product = multiply(node, node.get("input"), columns);
  return node.has("bias") ? product + node.get("bias") : product;
}

static Value addProduct(Node &node, StringRef lhs, StringRef rhs) {
  auto scale = [&](Expr x, StringRef name) {
    double factor = node.getNumber(name, 1);
    return factor == 1 ? x : x * factor;
  };
  Expr product = scale(multiply(node, node.get(lhs), node.get(rhs)), "alpha");
  return node.getNumber("beta", 1) == 0 ? product
                                        : product + scale(node.get(), "beta");
}

static Value convertEinsum(Node &node) {
  SmallVector<Value> operands = node.getTensors("tensors");
  if (operands.empty() || llvm::is_contained(operands, Value()))
    return node.fail("expected tensors to multiply");
  return buildEinsum(node.getBuilder(), node.getString("equation", ""),
                     operands);
}

static Value convertTensorDot(Node &node) {
  // Each side becomes a matrix, with the summed axes along its columns.
  Extents result;
  auto toMatrix = [&](StringRef name, StringRef axesName) {
    Expr x = node.get(name);
    Shape summed = node.getAxes(axesName, x.getRank()), order;
    Extent rows = 1, columns = 1;
    for (auto [axis, extent] : llvm::enumerate(x.getExtents())) {
      bool isSummed = llvm::is_contained(summed, int64_t(axis));
      Extent &side = isSummed ? columns : rows;
      side = side * extent;
      if (!isSummed) {
        order.push_back(axis);
        result.push_back(extent);
      }
    }
    order.append(summed);
    return x.wrap(node.getBuilder().transpose(x, order))
        .reshape({rows, columns});
  };
  Expr lhs = toMatrix("self", "dims_self"),
       rhs = toMatrix("other", "dims_other");
  return multiply(node, lhs, node.getBuilder().transpose(rhs, {1, 0}))
      .reshape(result);
}

static Value convertOuter(Node &node) {
  Expr column = node.getPromoted();
  return column.reshape({column.getExtents().getProduct(), 1}) *
         node.getPromoted("vec2");
}

static Value convertAttention(Node &node) {
  graph::Builder &builder = node.getBuilder();
  int64_t rank = node.get("query").getRank();
  if (node.getNumber("dropout_p", 0) != 0 || rank < 2)
    return node.fail("expected matrices, and no dropout");
  Extents batch(
      node.get("query").getExtents().drop_back(std::min<int64_t>(rank, 3)));
  // All axes before the heads become one.
  auto getHeads = [&](StringRef name) {
    Expr x = node.wrap(
        builder.expandToRank(node.get(name), std::max<int64_t>(rank, 4)));
    if (!x || rank <= 4)
      return x;
    Extents whole = batch, merged = {batch.getProduct()};
    llvm::append_range(whole, x.getExtents().take_back(3));
    llvm::append_range(merged, x.getExtents().take_back(3));
    return x.broadcast(whole).reshape(merged);
  };
  Expr query = getHeads("query"), key = getHeads("key"),
       value = getHeads("value");
  if (!query || !key || !value)
    return nullptr;
  AttentionOptions options;
  if (node.has("scale"))
    options.scale = node.getNumber("scale");
  if (node.has("attn_mask"))
    options.masks.push_back(getHeads("attn_mask"));
  if (node.getInt("is_causal", 0))
    options.masks.push_back(
        node.wrap(buildDiagonalNumbers(builder, query.getExtents()[2],
                                       key.getExtents()[2])) <= 0);
  if (llvm::is_contained(options.masks, Value()))
    return nullptr;
  FailureOr<Attention> attention =
      buildAttention(builder, query, key, value, options);
  if (failed(attention))
    return nullptr;
  llvm::append_range(batch, graph::getExtents(attention->output)
                                .take_back(std::min<int64_t>(rank, 3)));
  return builder.reshape(attention->output, batch);
}

ArrayRef<Converter> getProductConverters() {
  static const Converter rows[] = {
      {"matmul linalg_matmul mm bmm mv dot", "self other mat2 vec tensor",
       convertMatMul},
      {"linear", "input weight bias", convertLinear},
      {"addmm", "self mat1 mat2 beta alpha",
       [](Node &node) { return addProduct(node, "mat1", "mat2"); }},
      {"baddbmm", "self batch1 batch2 beta alpha",
       [](Node &node) { return addProduct(node, "batch1", "batch2"); }},
      {"addmv", "self mat vec beta alpha",
       [](Node &node) { return addProduct(node, "mat", "vec"); }},
      // A path only suggests an order.
      {"einsum", "equation tensors path", convertEinsum},
      {"tensordot", "self other dims_self dims_other", convertTensorDot},
      {"outer", "self vec2", convertOuter},
      {"scaled_dot_product_attention",
       "query key value attn_mask dropout_p is_causal scale enable_gqa",
       convertAttention},
  };
  return rows;
}

} // namespace mlir::precast::torch
