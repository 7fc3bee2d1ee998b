#ifndef PRECAST_DIALECTS_GRAPH_GRAPHOPS_TD
#define PRECAST_DIALECTS_GRAPH_GRAPHOPS_TD

include "dialects/graph/ControlOps.td"
include "dialects/graph/ElementwiseOps.td"
include "dialects/graph/ExtentOps.td"
include "dialects/graph/GraphAttrs.td"
include "dialects/graph/LinearOps.td"
include "dialects/graph/MovementOps.td"
include "dialects/graph/ReductionOps.td"
include "dialects/graph/StructureOps.td"

#endif // PRECAST_DIALECTS_GRAPH_GRAPHOPS_TD
