#ifndef PRECAST_RUNTIME_BACKENDS_QNN_SIM_GRAPH_H
#define PRECAST_RUNTIME_BACKENDS_QNN_SIM_GRAPH_H

#include "runtime/backends/qnn/sim/Device.h"
#include "runtime/backends/qnn/sim/NameIndex.h"

namespace precast::runtime::qnn {

/// Takes tensors and nodes until it is finalized, and can then be executed. A
/// step that is out of order, or that fails, leaves it as it was.
class Graph {
public:
  /// Both must outlive it.
  Graph(const Device &device, const RegisteredMemory &memory)
      : device(device), memory(memory) {}

  /// Returns its id, which counts from zero. Its name must be new. One that has
  /// none is named for its id, as in "tensor.7".
  Result<uint32_t> addTensor(GraphTensor tensor);
  Status renameTensor(uint32_t id, std::string_view name);

  /// Makes an intermediate AppRead, and gives it a buffer of its own.
  Status expose(uint32_t id);

  /// Each comes after those that write its inputs, and must outlive the graph.
  Status addNode(const schema::qnn::Node &node);

  Status finalize();

  /// Every tensor needs memory by now. It allocates nothing, and takes each
  /// dynamic extent at its bound.
  Status execute();

  /// Indexed by id. Their memory may be replaced between executions.
  Span<GraphTensor> getTensors() const { return tensors; }
  std::optional<uint32_t> findTensor(std::string_view name) const {
    return names.find(name);
  }

private:
  Status checkIsOpen(const char *action) const;
  Status checkId(uint32_t id) const;
  Status checkIsNew(std::string_view name) const;
  Status chooseName(GraphTensor &tensor) const;
  Status checkFlow(const schema::qnn::Node &node) const;

  const Device &device;
  const RegisteredMemory &memory;
  List<GraphTensor> tensors;
  NameIndex names;
  List<const schema::qnn::Node *> nodes;

  bool isFinalized = false;
  Plan plan;
  Buffer scratch;
  /// The data of each tensor, during an execution.
  List<uint8_t *> addresses;
};

} // namespace precast::runtime::qnn

#endif // PRECAST_RUNTIME_BACKENDS_QNN_SIM_GRAPH_H
