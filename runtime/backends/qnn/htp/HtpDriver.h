#ifndef PRECAST_RUNTIME_BACKENDS_QNN_HTP_HTPDRIVER_H
#define PRECAST_RUNTIME_BACKENDS_QNN_HTP_HTPDRIVER_H

#include "runtime/backends/qnn/LoadedGraph.h"
#include "runtime/backends/qnn/Options.h"
#include "runtime/schema/qnn_generated.h"

namespace precast::runtime::qnn {

/// Gives Qualcomm's libraries the context in `data` that suits this device.
/// `graph` is verified, and both outlive the result.
LoadResult loadOnHtp(const schema::qnn::Graph &graph, Span<const uint8_t> data,
                     const Options &options);

} // namespace precast::runtime::qnn

#endif // PRECAST_RUNTIME_BACKENDS_QNN_HTP_HTPDRIVER_H
