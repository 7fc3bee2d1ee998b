#include "runtime/backends/qnn/QnnBackend.h"

#include "runtime/backends/qnn/Verifier.h"
#include "runtime/backends/qnn/htp/HtpDriver.h"
#include "runtime/backends/qnn/sim/SimulatorDriver.h"

namespace precast::runtime::qnn {

using Instance = std::unique_ptr<LoadedGraph>;

Status QnnBackend::checkAvailable(Span<const uint8_t> blob) const {
  return verifyGraph(blob);
}

DelegateNeeds QnnBackend::getNeeds(Span<const uint8_t>) const {
  DelegateNeeds needs;
  needs.instanceBytes = sizeof(Instance);
  needs.entryCount = 1;
  return needs;
}

Status QnnBackend::init(const DelegateSource &source, void *instance) const {
  if (options.driver == Driver::Htp && !allowMachineCode)
    return Status(StatusCode::Unsupported,
                  "the htp driver runs machine code from the program, which "
                  "this application refuses");
  if (options.driver == Driver::Htp && options.dump)
    return Status(StatusCode::InvalidArgument,
                  "only the simulator can dump tensors");
  const schema::qnn::Graph &graph = *schema::qnn::GetGraph(source.blob.data());
  LoadResult loaded = options.driver == Driver::Htp
                          ? loadOnHtp(graph, source.data, options)
                          : loadOnSimulator(graph, options);
  if (loaded.ok())
    new (instance) Instance(std::move(*loaded));
  return loaded.status();
}

Status QnnBackend::execute(void *instance, const DelegateCall &call) const {
  return (*static_cast<Instance *>(instance))->execute(call);
}

void QnnBackend::destroy(void *instance) const {
  static_cast<Instance *>(instance)->~Instance();
}

} // namespace precast::runtime::qnn
