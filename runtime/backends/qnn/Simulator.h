#ifndef PRECAST_RUNTIME_BACKENDS_QNN_SIMULATOR_H
#define PRECAST_RUNTIME_BACKENDS_QNN_SIMULATOR_H

#include "runtime/backends/qnn/LoadedGraph.h"
#include "runtime/backends/qnn/Options.h"
#include "runtime/schema/qnn_generated.h"

namespace precast::runtime::qnn {

LoadResult loadOnSimulator(const schema::qnn::Graph &graph,
                           const Options &options);

} // namespace precast::runtime::qnn

#endif // PRECAST_RUNTIME_BACKENDS_QNN_SIMULATOR_H
