#ifndef PRECAST_DIALECTS_GRAPH_SCALEDSIZES_H
#define PRECAST_DIALECTS_GRAPH_SCALEDSIZES_H

#include "dialects/graph/GraphOps.h"

namespace mlir::precast::graph {

/// Exporters scale a size in floats, as in `int(floor(size * 0.5))`. These are
/// the elements of such a float tensor, rounded toward zero, if they vary and
/// no rounding of a float could change them.
std::optional<Extents> truncateScaledSizes(Value floats);

} // namespace mlir::precast::graph

#endif // PRECAST_DIALECTS_GRAPH_SCALEDSIZES_H
