// The little of ONNX's encoding, a protocol buffer, that the driver needs.

#ifndef PRECAST_RUNTIME_BACKENDS_QNN_HTP_ONNXMODELS_H
#define PRECAST_RUNTIME_BACKENDS_QNN_HTP_ONNXMODELS_H

#include "runtime/core/Result.h"

#include <string>

namespace precast::runtime::qnn {

/// The version of the SDK that built a model of one EPContext node. A model of
/// any other number of nodes is an error.
Result<std::string> readSdkVersion(Span<const uint8_t> model);

/// A model that the plug-in starts its backend for, and then has no op to
/// compile of.
std::string writeProbeModel();

} // namespace precast::runtime::qnn

#endif // PRECAST_RUNTIME_BACKENDS_QNN_HTP_ONNXMODELS_H
