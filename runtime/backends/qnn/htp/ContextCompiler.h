#ifndef PRECAST_RUNTIME_BACKENDS_QNN_HTP_CONTEXTCOMPILER_H
#define PRECAST_RUNTIME_BACKENDS_QNN_HTP_CONTEXTCOMPILER_H

#include "runtime/core/Result.h"

#include <string>
#include <vector>

namespace precast::runtime::qnn {

struct ContextRequest {
  /// A QDQ or float ONNX model of static shapes, with its weights inside it.
  Span<const uint8_t> onnxModel;
  /// As a Soc of qnn.fbs has them.
  uint32_t socModel = 0;
  uint32_t architecture = 0;
  /// Zero leaves these two to Qualcomm's compiler.
  uint32_t vtcmMb = 0;
  uint32_t finalizationLevel = 0;
  /// See Options::libraries.
  std::string libraries;
};

constexpr uint32_t kMaxFinalizationLevel = 3;

/// The fields of a Context of qnn.fbs.
struct BuiltContext {
  std::vector<uint8_t> model;
  std::string sdkVersion;
};

/// Has Qualcomm's compiler build all of a model for one SoC. It works in a
/// child process, so it prints nothing, and a crash there is an error here. The
/// code is NotFound if the libraries are missing, and Unsupported if the model
/// is refused or this build has no htp driver.
Result<BuiltContext> buildContext(const ContextRequest &request);

} // namespace precast::runtime::qnn

#endif // PRECAST_RUNTIME_BACKENDS_QNN_HTP_CONTEXTCOMPILER_H
