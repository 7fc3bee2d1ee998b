#ifndef PRECAST_RUNTIME_BACKENDS_QNN_SIM_SIMULATORDRIVER_H
#define PRECAST_RUNTIME_BACKENDS_QNN_SIM_SIMULATORDRIVER_H

#include "runtime/backends/qnn/LoadedGraph.h"
#include "runtime/backends/qnn/Options.h"
#include "runtime/schema/qnn_generated.h"

namespace precast::runtime::qnn {

/// Takes a verified graph, which outlives the result, through the simulator's
/// life cycle. Running it allocates nothing.
LoadResult loadOnSimulator(const schema::qnn::Graph &graph,
                           const Options &options);

} // namespace precast::runtime::qnn

#endif // PRECAST_RUNTIME_BACKENDS_QNN_SIM_SIMULATORDRIVER_H
