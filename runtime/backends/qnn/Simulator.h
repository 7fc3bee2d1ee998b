#ifndef PRECAST_RUNTIME_BACKENDS_QNN_SIMULATOR_H
#define PRECAST_RUNTIME_BACKENDS_QNN_SIMULATOR_H

#include "runtime/core/Backend.h"

namespace precast::runtime::qnn {

/// Runs `qnn` graphs on any CPU, by the portable kernels. It gives the meaning
/// of a graph, and neither the exact bits nor the speed of an NPU. A graph is
/// only data, and is safe to run whatever its bytes are.
const Backend &getSimulator();

} // namespace precast::runtime::qnn

#endif // PRECAST_RUNTIME_BACKENDS_QNN_SIMULATOR_H
