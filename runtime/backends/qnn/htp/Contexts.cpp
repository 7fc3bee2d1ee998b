#include "runtime/backends/qnn/htp/Contexts.h"

#include "runtime/backends/qnn/Socs.h"
#include "runtime/backends/qnn/htp/ContextCompiler.h"
#include "runtime/core/SchemaViews.h"

namespace precast::runtime::qnn {

namespace {

using schema::qnn::Context;
using schema::qnn::Contexts;
using schema::qnn::Graph;
using schema::qnn::Soc;

Result<const Contexts *> verifyContexts(Span<const uint8_t> data) {
  if (data.empty())
    return Status(StatusCode::Unsupported,
                  "the program has no context binary for the htp driver; "
                  "compile with --qnn-context");
  if (data.size() >= FLATBUFFERS_MAX_BUFFER_SIZE ||
      !flatbuffers::Verifier(data.data(), data.size())
           .VerifyBuffer<Contexts>(kContextsIdentifier) ||
      flatbuffers::GetRoot<Contexts>(data.data())->contexts()->size() == 0)
    return Status(StatusCode::InvalidFile,
                  "the program's qnn contexts are malformed");
  return flatbuffers::GetRoot<Contexts>(data.data());
}

Result<const Soc *> chooseSoc(const Graph &graph, const Contexts &contexts,
                              std::string_view name) {
  if (!name.empty())
    return findSoc(graph, name);
  if (kHtpIsEmulated)
    return findSoc(graph, toView(contexts.contexts()->Get(0)->soc()));
  std::string detected = detectSoc();
  if (detected.empty())
    return Status(StatusCode::Unsupported,
                  "this device does not say which SoC it has; name it with "
                  "--qnn-soc or the session's options");
  return findSoc(graph, detected);
}

Status checkOptions(const Context &context, const Soc &soc) {
  if (context.vtcm_mb() > soc.vtcm_mb())
    return Status(StatusCode::Unsupported,
                  "the context was built for {} MB of VTCM, but {} has {} MB",
                  context.vtcm_mb(), toView(soc.name()), soc.vtcm_mb());
  if (context.finalization_level() > kMaxFinalizationLevel)
    return Status(
        StatusCode::Unsupported,
        "the context has finalization level {}, and the greatest is {}",
        context.finalization_level(), kMaxFinalizationLevel);
  return {};
}

std::string_view getRelease(std::string_view version) {
  int dots = 0;
  for (size_t index = 0; index < version.size(); ++index)
    if (version[index] == '.' && ++dots == 3)
      return version.substr(0, index);
  return version;
}

} // namespace

Result<ChosenContext> chooseContext(const Graph &graph,
                                    Span<const uint8_t> data,
                                    std::string_view soc) {
  Result<const Contexts *> contexts = verifyContexts(data);
  PRECAST_RETURN_IF_ERROR(contexts.status());
  Result<const Soc *> chosen = chooseSoc(graph, **contexts, soc);
  PRECAST_RETURN_IF_ERROR(chosen.status());
  std::string_view name = toView((*chosen)->name());
  for (const Context *context : *(*contexts)->contexts()) {
    if (toView(context->soc()) != name)
      continue;
    PRECAST_RETURN_IF_ERROR(checkOptions(*context, **chosen));
    return ChosenContext{context, *chosen};
  }
  return Status(StatusCode::Unsupported,
                "the program has no context binary for {}; compile with "
                "--qnn-context",
                name);
}

Status checkSdkVersion(const Context &context, std::string_view installed) {
  std::string_view built = getRelease(toView(context.sdk_version()));
  if (installed.empty() || built == getRelease(installed))
    return {};
  return Status(
      StatusCode::Unsupported,
      "the context was built by QNN {}, but the libraries are QNN {}; "
      "compile it again with these, or install those",
      built, getRelease(installed));
}

} // namespace precast::runtime::qnn
