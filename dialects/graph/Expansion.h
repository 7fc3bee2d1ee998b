// A quantized op as the float op between `dequantize` and `quantize`.

#ifndef PRECAST_DIALECTS_GRAPH_EXPANSION_H
#define PRECAST_DIALECTS_GRAPH_EXPANSION_H

#include "dialects/graph/GraphOps.h"

namespace mlir::precast::graph {

/// `type`, with f32 in place of a quantized element.
RankedTensorType getRealType(RankedTensorType type);

bool hasQuantizedTypes(Operation *op);

/// Whether `op` is quantized although its kernel takes only floats.
inline bool needsExpansion(Operation *op) {
  return op->hasTrait<Expandable>() && hasQuantizedTypes(op);
}

/// Makes `op` a float op, and gives the conversions that now surround it.
SmallVector<Operation *> expandToFloat(Operation *op);

} // namespace mlir::precast::graph

#endif // PRECAST_DIALECTS_GRAPH_EXPANSION_H
