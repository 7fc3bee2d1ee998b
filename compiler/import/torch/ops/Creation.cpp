// Ops that make a tensor, or overwrite all of one.

#include "compiler/import/decompose/Axes.h"
#include "compiler/import/decompose/Indexing.h"
#include "compiler/import/torch/Converter.h"

namespace mlir::precast::torch {

/// A tensor of the given size, or else like `self`.
template <int Default>
static Value convertFill(Node &node) {
  Expr value = node.wrap(
      buildFilled(node.getBuilder(), Default, {}, node.getResultType()));
  for (StringRef name : {"fill_value", "value", "src"})
    if (node.has(name))
      value = node.getPromoted(name);
  return value.broadcast(node.has("size") ? node.getSizes("size")
                                          : node.get().getExtents());
}

/// The start may be known only at run time, if the length is known before.
static Value convertArange(Node &node) {
  double step = node.getNumber("step", 1);
  std::optional<Extents> shape = node.getResultShape();
  if (!shape || shape->size() != 1) {
    double count =
        std::ceil((node.getNumber("end") - node.getNumber("start", 0)) / step);
    if (std::isnan(count) || count < 0 || count > graph::kMaxElements)
      return node.fail("the range is endless or too long");
    shape = Extents(static_cast<int64_t>(count));
  }
  Expr offsets = node.wrap(buildPositions(node.getBuilder(), shape->front()));
  if (shape->varies() && node.getResultType().isInteger(64) && step == 1)
    return node.has("start") ? offsets + node.get("start").toI64() : offsets;
  offsets = offsets.toF64() * step;
  return node.has("start") ? offsets + node.get("start").toF64() : offsets;
}

static Value convertLinspace(Node &node) {
  int64_t count = node.getInt("steps");
  Expr start = node.get("start").toF64(), end = node.get("end").toF64();
  Expr positions = node.wrap(buildPositions(node.getBuilder(), count)).toF64();
  return start + positions * (end - start) / std::max<double>(count - 1.0, 1);
}

static Value convertEye(Node &node) {
  Extent rows = node.getSize("n");
  return isEqual(node.wrap(buildDiagonalNumbers(node.getBuilder(), rows,
                                                node.getSize("m", rows))),
                 0);
}

ArrayRef<Converter> getCreationConverters() {
  static const Converter rows[] = {
      // What `empty` holds is unspecified, so its strides do not matter.
      {"full full_like new_full zeros zeros_like new_zeros zero fill copy "
       "empty empty_like empty_strided empty_permuted new_empty",
       "self size fill_value value src stride physical_layout", convertFill<0>},
      {"ones ones_like new_ones", "self size", convertFill<1>},
      {"scalar_tensor", "s", [](Node &node) -> Value { return node.get("s"); }},
      {"arange", "start end step", convertArange},
      {"linspace", "start end steps", convertLinspace},
      {"eye", "n m", convertEye},
  };
  return rows;
}

} // namespace mlir::precast::torch
