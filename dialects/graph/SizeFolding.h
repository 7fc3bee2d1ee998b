// Arithmetic on shapes, done while their extents are still symbols.

#ifndef PRECAST_DIALECTS_GRAPH_SIZEFOLDING_H
#define PRECAST_DIALECTS_GRAPH_SIZEFOLDING_H

#include "dialects/graph/GraphOps.h"

namespace mlir::precast::graph {

/// The elements of a `graph.sizes`, or of a constant that could be one.
std::optional<Extents> getSizes(Value value);

/// The elements that `op` gives, if it computes them from sizes that vary.
std::optional<Extents> foldSizes(Operation *op);

} // namespace mlir::precast::graph

#endif // PRECAST_DIALECTS_GRAPH_SIZEFOLDING_H
