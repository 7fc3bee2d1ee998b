#include "runtime/backends/qnn/Simulator.h"

#include "runtime/backends/qnn/FinalizedGraph.h"
#include "runtime/backends/qnn/Socs.h"

#include <cstdlib>

namespace precast::runtime::qnn {

namespace {

class SimulatedGraph final : public LoadedGraph {
public:
  ~SimulatedGraph() override { std::free(memory); }

  Status execute(const DelegateCall &call) override {
    return static_cast<FinalizedGraph *>(memory)->execute(call);
  }

  void *memory = nullptr;
};

} // namespace

LoadResult loadOnSimulator(const schema::qnn::Graph &graph,
                           const Options &options) {
  if (!options.soc.empty())
    PRECAST_RETURN_IF_ERROR(findSoc(graph, options.soc).status());
  std::unique_ptr<SimulatedGraph> loaded(new (std::nothrow) SimulatedGraph);
  if (loaded)
    loaded->memory = std::malloc(FinalizedGraph::getByteSize(graph));
  if (!loaded || !loaded->memory)
    return Status(StatusCode::OutOfMemory, "cannot allocate a qnn graph");
  PRECAST_RETURN_IF_ERROR(FinalizedGraph::create(graph, loaded->memory));
  return {std::move(loaded)};
}

} // namespace precast::runtime::qnn
