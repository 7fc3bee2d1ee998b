#include "runtime/backends/qnn/Simulator.h"

#include "runtime/backends/qnn/FinalizedGraph.h"

namespace precast::runtime::qnn {
namespace {

using schema::qnn::GetGraph;

class Simulator final : public Backend {
public:
  const char *getName() const override { return "qnn"; }

  Status checkAvailable(Span<const uint8_t> blob) const override {
    return verifyGraph(blob);
  }

  DelegateNeeds getNeeds(Span<const uint8_t> blob) const override {
    DelegateNeeds needs;
    needs.instanceBytes = FinalizedGraph::getByteSize(*GetGraph(blob.data()));
    needs.entryCount = 1;
    return needs;
  }

  Status init(const DelegateSource &source, void *instance) const override {
    return FinalizedGraph::create(*GetGraph(source.blob.data()), instance);
  }

  Status execute(void *instance, const DelegateCall &call) const override {
    return static_cast<FinalizedGraph *>(instance)->execute(call);
  }

  void destroy(void *) const override {
    static_assert(std::is_trivially_destructible_v<FinalizedGraph>);
  }
};

} // namespace

const Backend &getSimulator() {
  static constexpr Simulator simulator;
  return simulator;
}

} // namespace precast::runtime::qnn
