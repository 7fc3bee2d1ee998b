// What stands for the driver in a build without ONNX Runtime's header.

#include "runtime/backends/qnn/htp/ContextCompiler.h"
#include "runtime/backends/qnn/htp/Contexts.h"
#include "runtime/backends/qnn/htp/HtpDriver.h"

namespace precast::runtime::qnn {

static Status reportAbsent() {
  return Status(StatusCode::Unsupported,
                "this build has no htp driver, which needs ONNX Runtime's C "
                "header; see docs/runtime.md");
}

Result<BuiltContext> buildContext(const ContextRequest &) {
  return reportAbsent();
}

LoadResult loadOnHtp(const schema::qnn::Graph &graph, Span<const uint8_t> data,
                     const Options &options) {
  PRECAST_RETURN_IF_ERROR(chooseContext(graph, data, options.soc).status());
  return reportAbsent();
}

} // namespace precast::runtime::qnn
