// Ops whose result's size may depend on the data.

#include "compiler/import/decompose/Selection.h"
#include "compiler/import/decompose/Axes.h"
#include "compiler/import/torch/Converter.h"

namespace mlir::precast::torch {

static Value convertNonZero(Node &node) {
  return node.getBuilder().transposeMatrices(
      buildNonZero(node.get(), node.getCount()));
}

/// The coordinates along each axis, as results of their own.
static Value listNonZero(Node &node, Expr x) {
  Value rows =
      buildNonZero(x.getRank() == 0 ? x.reshape(1) : x, node.getCount());
  SmallVector<Value> coordinates;
  for (int64_t axis = 0; rows && axis < graph::getShape(rows).front(); ++axis)
    coordinates.push_back(takeAlong(node.getBuilder(), rows, 0, axis));
  return node.giveAll(coordinates);
}

static Value convertWhere(Node &node) {
  if (!node.has("self"))
    return listNonZero(node, node.get("condition"));
  return select(node.get("condition"), node.getPromoted(),
                node.getPromoted("other"));
}

static Value convertMaskedSelect(Node &node) {
  Expr x = node.get(), mask = node.get("mask");
  // Only its shape is wanted.
  Extents shape = select(mask, x, x).getExtents();
  return buildCompress(x.broadcast(shape).flatten(), 0,
                       mask.broadcast(shape).flatten(), node.getCount());
}

/// Without "dim", the inverse has the shape of the input.
static Value convertUnique(Node &node) {
  Expr x = node.get();
  int64_t axis = node.has("dim") ? node.getAxis("dim", x.getRank()) : 0;
  if (node.hasFailed())
    return nullptr;
  UniqueSlices unique = buildUnique(node.has("dim") ? x : x.flatten(), axis,
                                    /*isSorted=*/true, node.getCount());
  if (node.isResultUsed(1) || node.isResultUsed(2))
    node.furtherResults = {
        node.isResultUsed(1)
            ? Value(node.has("dim") ? unique.inverse
                                    : unique.inverse.reshape(x.getExtents()))
            : nullptr,
        node.isResultUsed(2) ? Value(unique.counts) : nullptr};
  return unique.values;
}

static Value convertSuppression(Node &node) {
  graph::Builder &builder = node.getBuilder();
  Expr scores = node.wrap(builder.expandToRank(node.get("scores"), 3));
  Expr kept =
      buildSuppression(node.wrap(builder.expandToRank(node.get("dets"), 3)),
                       scores, node.wrap(buildIndex(builder, INT32_MAX)),
                       scores.scalar(node.getNumber("iou_threshold")),
                       scores.scalar(-INFINITY), node.getCount());
  return takeAlong(builder, kept, 1, 2);
}

ArrayRef<Converter> getSelectionConverters() {
  static const Converter rows[] = {
      {"nonzero argwhere", "self", convertNonZero},
      {"nonzero_numpy", "self",
       [](Node &node) { return listNonZero(node, node.get()); }},
      {"where", "condition self other", convertWhere},
      {"masked_select", "self mask", convertMaskedSelect},
      {"_unique2 unique_dim", "self dim sorted return_inverse return_counts",
       convertUnique},
      {"torchvision.nms", "dets scores iou_threshold", convertSuppression},
  };
  return rows;
}

} // namespace mlir::precast::torch
