#include "runtime/backends/qnn/htp/ContextCompiler.h"

#include "runtime/backends/qnn/htp/ChildProcess.h"
#include "runtime/backends/qnn/htp/OnnxModels.h"
#include "runtime/backends/qnn/htp/OnnxRuntime.h"

namespace precast::runtime::qnn {

static PlugInOptions getPlugInOptions(const ContextRequest &request) {
  PlugInOptions options = {{"soc_model", std::to_string(request.socModel)},
                           {"htp_arch", std::to_string(request.architecture)},
                           {"htp_graph_finalization_optimization_mode",
                            std::to_string(request.finalizationLevel)}};
  if (request.vtcmMb != 0)
    options.emplace_back("vtcm_mb", std::to_string(request.vtcmMb));
  return options;
}

static ChildResult compileOnce(const OnnxRuntime &ort,
                               const ContextRequest &request,
                               OrtLoggingLevel level) {
  Result<OrtPointer<OrtSessionOptions>> session =
      ort.makeOptions(getPlugInOptions(request));
  PRECAST_RETURN_IF_ERROR(session.status());
  PRECAST_RETURN_IF_ERROR(
      ort.check(ort.api->SetSessionLogSeverityLevel(session->get(), level)));
  PRECAST_RETURN_IF_ERROR(
      ort.check(ort.api->UpdateEnvWithCustomLogLevel(ort.environment, level)));

  // The process is about to end, so nothing needs to be released.
  const OrtCompileApi &api = *ort.api->GetCompileApi();
  OrtModelCompilationOptions *options = nullptr;
  OrtAllocator *allocator = nullptr;
  void *model = nullptr;
  size_t size = 0;
  PRECAST_RETURN_IF_ERROR(
      ort.check(ort.api->GetAllocatorWithDefaultOptions(&allocator)));
  PRECAST_RETURN_IF_ERROR(
      ort.check(api.CreateModelCompilationOptionsFromSessionOptions(
          ort.environment, session->get(), &options)));
  PRECAST_RETURN_IF_ERROR(
      ort.check(api.ModelCompilationOptions_SetInputModelFromBuffer(
          options, request.onnxModel.data(), request.onnxModel.size())));
  PRECAST_RETURN_IF_ERROR(
      ort.check(api.ModelCompilationOptions_SetOutputModelBuffer(
          options, allocator, &model, &size)));
  PRECAST_RETURN_IF_ERROR(ort.check(
      api.ModelCompilationOptions_SetEpContextEmbedMode(options, true)));
  // As an ordinary session has it.
  PRECAST_RETURN_IF_ERROR(
      ort.check(api.ModelCompilationOptions_SetGraphOptimizationLevel(
          options, ORT_ENABLE_ALL)));
  if (Status status = ort.check(api.CompileModel(ort.environment, options));
      !status.ok())
    return status.withContext("Qualcomm's compiler refuses the graph");
  const auto *bytes = static_cast<const uint8_t *>(model);
  return std::vector<uint8_t>(bytes, bytes + size);
}

static ChildResult compile(const ContextRequest &request) {
  Result<const OnnxRuntime *> ort = OnnxRuntime::load(request.libraries);
  PRECAST_RETURN_IF_ERROR(ort.status());
  ChildResult model = compileOnce(**ort, request, ORT_LOGGING_LEVEL_ERROR);
  if (model.ok())
    return model;
  // The reasons are only in the fullest log, which is too slow to keep always.
  ChildResult again = compileOnce(**ort, request, ORT_LOGGING_LEVEL_VERBOSE);
  return again.ok() ? model.status() : again.status();
}

Result<BuiltContext> buildContext(const ContextRequest &request) {
  if (request.finalizationLevel > kMaxFinalizationLevel)
    return Status(StatusCode::InvalidArgument,
                  "the finalization level must be at most {}, found {}",
                  kMaxFinalizationLevel, request.finalizationLevel);
  ChildResult model = runInChildProcess("Qualcomm's compiler",
                                        [&] { return compile(request); });
  PRECAST_RETURN_IF_ERROR(model.status());
  Result<std::string> version = readSdkVersion(*model);
  if (!version.ok())
    return version.status().withContext(
        "Qualcomm's compiler did not make one context of the graph");
  return BuiltContext{std::move(*model), std::move(*version)};
}

} // namespace precast::runtime::qnn
