#ifndef PRECAST_RUNTIME_BACKENDS_QNN_SIM_SIMULATOR_H
#define PRECAST_RUNTIME_BACKENDS_QNN_SIM_SIMULATOR_H

#include "runtime/backends/qnn/sim/Graph.h"
#include "runtime/core/SchemaViews.h"

namespace precast::runtime::qnn {

/// A QNN backend that runs on any CPU, by the portable kernels. Its life cycle
/// is QNN's: a device, a context, and then memory and graphs. A step that comes
/// too early, or twice, is an error.
class Simulator {
public:
  Simulator() = default;
  Simulator(const Simulator &) = delete;
  Simulator &operator=(const Simulator &) = delete;

  /// There is at least one SoC, and they outlive the simulator.
  Status createDevice(const Tables<schema::qnn::Soc> &socs);
  Status createContext();

  /// Whether the device would take a node, whose ids index `tensors`.
  Status validateOp(const schema::qnn::Node &node,
                    Span<const GraphTensor> tensors) const;

  /// The descriptor stays the caller's.
  Result<MemoryHandle> registerMemory(int descriptor, size_t size);
  Status deregisterMemory(MemoryHandle handle);

  /// It lasts as long as the simulator.
  Result<Graph *> createGraph();

  /// Where a tensor of one of its graphs lies.
  Result<Span<uint8_t>> getData(const GraphTensor &tensor) const {
    return tensor.getData(memory);
  }

private:
  enum class Stage : uint8_t { Backend, Device, Context };

  Status require(Stage needed, const char *action) const;

  Stage stage = Stage::Backend;
  Device device;
  RegisteredMemory memory;
  List<std::unique_ptr<Graph>> graphs;
};

} // namespace precast::runtime::qnn

#endif // PRECAST_RUNTIME_BACKENDS_QNN_SIM_SIMULATOR_H
