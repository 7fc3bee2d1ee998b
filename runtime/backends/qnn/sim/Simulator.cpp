#include "runtime/backends/qnn/sim/Simulator.h"

#include "runtime/kernels/Checks.h"

namespace precast::runtime::qnn {

using kernels::invalid;

Status Simulator::require(Stage needed, const char *action) const {
  if (stage >= needed)
    return {};
  return invalid("cannot {} before a {} is created", action,
                 needed == Stage::Device ? "device" : "context");
}

Status Simulator::createDevice(const Tables<schema::qnn::Soc> &socs) {
  if (stage != Stage::Backend)
    return invalid("the simulator already has a device");
  if (socs.size() == 0)
    return invalid("a qnn device needs a SoC");
  Device made;
  for (const schema::qnn::Soc *soc : socs)
    PRECAST_RETURN_IF_ERROR(made.addSoc(*soc));
  device = std::move(made);
  stage = Stage::Device;
  return {};
}

Status Simulator::createContext() {
  PRECAST_RETURN_IF_ERROR(require(Stage::Device, "create a context"));
  if (std::exchange(stage, Stage::Context) == Stage::Context)
    return invalid("the simulator already has a context");
  return {};
}

Status Simulator::validateOp(const schema::qnn::Node &node,
                             Span<const GraphTensor> tensors) const {
  PRECAST_RETURN_IF_ERROR(require(Stage::Device, "validate an op"));
  Plan discarded;
  return device.prepare(node, tensors, discarded);
}

Result<MemoryHandle> Simulator::registerMemory(int descriptor, size_t size) {
  PRECAST_RETURN_IF_ERROR(require(Stage::Context, "register memory"));
  return memory.add(descriptor, size);
}

Status Simulator::deregisterMemory(MemoryHandle handle) {
  return memory.remove(handle);
}

Result<Graph *> Simulator::createGraph() {
  PRECAST_RETURN_IF_ERROR(require(Stage::Context, "create a graph"));
  std::unique_ptr<Graph> graph(new (std::nothrow) Graph(device, memory));
  if (!graph)
    return Status(StatusCode::OutOfMemory, "cannot allocate a qnn graph");
  Graph *made = graph.get();
  PRECAST_RETURN_IF_ERROR(graphs.append(std::move(graph)));
  return made;
}

} // namespace precast::runtime::qnn
