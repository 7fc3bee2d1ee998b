// Attributes of a method and its ports that only reach its program's reports.

#ifndef PRECAST_DIALECTS_GRAPH_REPORTS_H
#define PRECAST_DIALECTS_GRAPH_REPORTS_H

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/Operation.h"

namespace mlir::precast::graph {

/// `[{nodes = ["conv", "relu"], factors = array<f32: ...>}, ...]`: the result
/// of an op made from one of the nodes holds the model's values divided by a
/// factor for each position on its last axis.
constexpr StringLiteral kEqualizedAttrName = "graph.equalized";

/// `array<i64: all, int8>`: the multiplications by weights in a run, and those
/// of them that are 8 bits by 8.
constexpr StringLiteral kMultipliesAttrName = "graph.multiplies";

/// On an argument that holds a camera's frames: their format, such as "bgra".
constexpr StringLiteral kPixelFormatAttrName = "graph.pixel_format";

struct Equalization {
  SmallVector<StringRef> nodes;
  ArrayRef<float> factors;
};

/// Nothing unless it is well formed, with factors that are finite and not zero.
std::optional<SmallVector<Equalization>> parseEqualized(Attribute attribute);

} // namespace mlir::precast::graph

#endif // PRECAST_DIALECTS_GRAPH_REPORTS_H
