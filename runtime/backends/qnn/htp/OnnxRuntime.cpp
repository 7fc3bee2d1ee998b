#include "runtime/backends/qnn/htp/OnnxRuntime.h"

#include "runtime/backends/qnn/Socs.h"
#include "runtime/backends/qnn/htp/Complaints.h"
#include "runtime/backends/qnn/htp/OnnxModels.h"

#include <cstdlib>
#include <dlfcn.h>
#include <filesystem>
#include <mutex>

namespace precast::runtime::qnn {

namespace {

constexpr char kProvider[] = "QNNExecutionProvider";
/// That of ONNX Runtime 1.23, whatever the header's own version is.
constexpr uint32_t kApiVersion = 23;

void logComplaint(void *, OrtLoggingLevel level, const char *, const char *,
                  const char *, const char *message) {
  noteComplaint(message, level >= ORT_LOGGING_LEVEL_ERROR);
}

void logSdkVersion(void *version, OrtLoggingLevel, const char *, const char *,
                   const char *, const char *message) {
  constexpr std::string_view kPrefix = "Backend build version: ";
  if (std::string_view line = message; line.rfind(kPrefix, 0) == 0)
    *static_cast<std::string *>(version) = line.substr(kPrefix.size());
}

Status cannotLoad() {
  return Status(StatusCode::NotFound,
                "cannot load the libraries of the htp driver: {}; name their "
                "folder with --qnn-libs or PRECAST_QNN_LIBS",
                dlerror());
}

Result<void *> loadSymbol(const std::string &library, const char *name) {
  void *handle = dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
  void *symbol = handle ? dlsym(handle, name) : nullptr;
  if (!symbol)
    return cannotLoad();
  return symbol;
}

/// ONNX Runtime would look for a relative path only beside itself.
Result<std::string> locatePlugIn(const std::string &name) {
  Result<void *> symbol = loadSymbol(name, "CreateEpFactories");
  PRECAST_RETURN_IF_ERROR(symbol.status());
  Dl_info info;
  std::error_code error;
  return std::filesystem::absolute(
             dladdr(*symbol, &info) ? info.dli_fname : name, error)
      .string();
}

} // namespace

Result<const OnnxRuntime *> OnnxRuntime::load(std::string_view folder) {
  static std::mutex mutex;
  static const OnnxRuntime *loaded = nullptr;
  // The search reads the environment, which starting writes.
  std::lock_guard lock(mutex);
  Result<Libraries> libraries = findLibraries(folder);
  PRECAST_RETURN_IF_ERROR(libraries.status());
  if (!loaded) {
    auto runtime = std::make_unique<OnnxRuntime>();
    runtime->libraries = *libraries;
    PRECAST_RETURN_IF_ERROR(runtime->start());
    loaded = runtime.release();
  }
  if (loaded->libraries.plugIn != libraries->plugIn)
    return Status(StatusCode::Unsupported,
                  "this process has loaded {}, and cannot load {} as well",
                  loaded->libraries.plugIn, libraries->plugIn);
  return loaded;
}

Status OnnxRuntime::start() {
  // Writing races with any thread that reads the environment, so an application
  // may set this beforehand.
  constexpr char kNoTelemetry[] = "ORT_DISABLE_TELEMETRY";
  if (const char *value = std::getenv(kNoTelemetry);
      !value || std::string_view(value) != "1")
    setenv(kNoTelemetry, "1", /*overwrite=*/1);
  Result<void *> entry = loadSymbol(libraries.onnxRuntime, "OrtGetApiBase");
  PRECAST_RETURN_IF_ERROR(entry.status());
  Result<std::string> plugIn = locatePlugIn(libraries.plugIn);
  PRECAST_RETURN_IF_ERROR(plugIn.status());

  const OrtApiBase &base =
      *reinterpret_cast<decltype(&OrtGetApiBase)>(*entry)();
  api = base.GetApi(kApiVersion);
  if (!api)
    return Status(StatusCode::Unsupported,
                  "the htp driver needs ONNX Runtime 1.{} or later, found {}",
                  kApiVersion, base.GetVersionString());
  // An application that uses ONNX Runtime itself shares its environment with
  // this one, and may have registered the plug-in.
  PRECAST_RETURN_IF_ERROR(check(api->CreateEnvWithCustomLogger(
      logComplaint, nullptr, ORT_LOGGING_LEVEL_ERROR, "precast",
      &environment)));
  // An earlier attempt may have done so too, and found no device.
  static bool isRegistered = false;
  if (!isRegistered && !findDevice())
    PRECAST_RETURN_IF_ERROR(check(api->RegisterExecutionProviderLibrary(
        environment, kProvider, plugIn->c_str())));
  isRegistered = true;
  device = findDevice();
  if (!device)
    return Status(StatusCode::Unsupported,
                  "Qualcomm's plug-in finds no NPU on this device");
  return {};
}

/// The plug-in offers its emulator as a CPU.
const OrtEpDevice *OnnxRuntime::findDevice() const {
  const OrtEpDevice *const *devices = nullptr;
  size_t count = 0;
  if (!check(api->GetEpDevices(environment, &devices, &count)).ok())
    return nullptr;
  for (const OrtEpDevice *each : Span(devices, count))
    if (std::string_view(api->EpDevice_EpName(each)) == kProvider &&
        api->HardwareDevice_Type(api->EpDevice_Device(each)) ==
            (kHtpIsEmulated ? OrtHardwareDeviceType_CPU
                            : OrtHardwareDeviceType_NPU))
      return each;
  return nullptr;
}

Status OnnxRuntime::check(OrtStatus *status) const {
  std::string complaints =
      takeComplaints(status ? api->GetErrorMessage(status) : "");
  if (!status)
    return {};
  api->ReleaseStatus(status);
  return Status(StatusCode::Unsupported, "{}", complaints);
}

Result<OrtPointer<OrtSessionOptions>>
OnnxRuntime::makeOptions(PlugInOptions options) const {
  OrtSessionOptions *made = nullptr;
  PRECAST_RETURN_IF_ERROR(check(api->CreateSessionOptions(&made)));
  OrtPointer<OrtSessionOptions> owned(made, api->ReleaseSessionOptions);
  PRECAST_RETURN_IF_ERROR(
      check(api->SetUserLoggingFunction(made, logComplaint, nullptr)));
  PRECAST_RETURN_IF_ERROR(
      check(api->SetSessionLogSeverityLevel(made, ORT_LOGGING_LEVEL_ERROR)));
  // With nothing to run on the CPU, it needs no pool of threads.
  PRECAST_RETURN_IF_ERROR(check(api->SetIntraOpNumThreads(made, 1)));
  PRECAST_RETURN_IF_ERROR(check(api->AddSessionConfigEntry(
      made, "session.disable_cpu_ep_fallback", "1")));

  options.emplace_back("backend_path", libraries.htp);
  options.emplace_back("offload_graph_io_quantization", "0");
  std::vector<const char *> names, values;
  for (const auto &[name, value] : options) {
    names.push_back(name);
    values.push_back(value.c_str());
  }
  PRECAST_RETURN_IF_ERROR(check(api->SessionOptionsAppendExecutionProvider_V2(
      made, environment, &device, 1, names.data(), values.data(),
      names.size())));
  return owned;
}

/// No function gives it, but the plug-in logs it on starting its backend. A
/// real session must not log as much, so this one is made only to be heard.
const std::string &OnnxRuntime::getSdkVersion() const {
  static const std::string &known = [this]() -> const std::string & {
    auto *version = new std::string;
    Result<OrtPointer<OrtSessionOptions>> options = makeOptions({});
    if (!options.ok() ||
        !check(api->SetUserLoggingFunction(options->get(), logSdkVersion,
                                           version))
             .ok() ||
        !check(api->SetSessionLogSeverityLevel(options->get(),
                                               ORT_LOGGING_LEVEL_VERBOSE))
             .ok())
      return *version;
    std::string model = writeProbeModel();
    OrtSession *session = nullptr;
    if (check(api->CreateSessionFromArray(environment, model.data(),
                                          model.size(), options->get(),
                                          &session))
            .ok())
      api->ReleaseSession(session);
    return *version;
  }();
  return known;
}

} // namespace precast::runtime::qnn
