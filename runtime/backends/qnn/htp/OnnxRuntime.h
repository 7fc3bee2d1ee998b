#ifndef PRECAST_RUNTIME_BACKENDS_QNN_HTP_ONNXRUNTIME_H
#define PRECAST_RUNTIME_BACKENDS_QNN_HTP_ONNXRUNTIME_H

#include "runtime/backends/qnn/htp/Libraries.h"

#include <memory>
#include <onnxruntime_c_api.h>
#include <string>
#include <vector>

namespace precast::runtime::qnn {

template <typename T>
using OrtPointer = std::unique_ptr<T, void (*)(T *)>;

/// Names and values of the plug-in's options.
using PlugInOptions = std::vector<std::pair<const char *, std::string>>;

/// ONNX Runtime with Qualcomm's plug-in. A process loads them once, and keeps
/// them until it ends.
class OnnxRuntime {
public:
  /// See findLibraries.
  static Result<const OnnxRuntime *> load(std::string_view folder);

  /// Releases `status`. An error is Unsupported, and begins with whatever the
  /// libraries have complained of since the last check.
  Status check(OrtStatus *status) const;

  /// For a session that the HTP runs all of, or that fails.
  Result<OrtPointer<OrtSessionOptions>>
  makeOptions(PlugInOptions options) const;

  /// As in "v2.51.0.260929181845", or empty if the plug-in does not say.
  const std::string &getSdkVersion() const;

  const OrtApi *api = nullptr;
  OrtEnv *environment = nullptr;

private:
  Status start();
  const OrtEpDevice *findDevice() const;

  Libraries libraries;
  const OrtEpDevice *device = nullptr;
};

} // namespace precast::runtime::qnn

#endif // PRECAST_RUNTIME_BACKENDS_QNN_HTP_ONNXRUNTIME_H
