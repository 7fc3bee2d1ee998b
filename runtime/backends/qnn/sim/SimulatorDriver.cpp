#include "runtime/backends/qnn/sim/SimulatorDriver.h"

#include "runtime/backends/qnn/Arguments.h"
#include "runtime/backends/qnn/Socs.h"
#include "runtime/backends/qnn/TensorDump.h"
#include "runtime/backends/qnn/sim/Simulator.h"
#include "runtime/core/Sizes.h"

namespace precast::runtime::qnn {

namespace {

/// What the workspace of a call must be aligned to: the widest element.
constexpr size_t kWorkspaceAlignment = alignof(uint64_t);

class SimulatedGraph final : public LoadedGraph {
public:
  SimulatedGraph(const schema::qnn::Graph &serialized, TensorDump *dump)
      : serialized(serialized), arguments(countArguments(serialized)),
        dump(dump) {}

  Status load(Span<const SharedMemory *const> sharedMemory);
  Status execute(const DelegateCall &call) override;

private:
  /// A buffer of the application's, where it sees that.
  struct Registration {
    Span<uint8_t> bytes;
    MemoryHandle handle = {};
  };

  Status build(List<GraphTensor> &tensors);
  Status checkWorkspace(const schema::qnn::Node &node) const;
  Status selectDumped();
  Status bindArgument(GraphTensor &tensor, const Tensor &given) const;
  Status bind(const DelegateCall &call);

  const schema::qnn::Graph &serialized;
  ArgumentCounts arguments;
  TensorDump *dump;
  Simulator simulator;
  Graph *graph = nullptr;
  List<Registration> registrations;
  List<uint32_t> dumped;
};

Status SimulatedGraph::load(Span<const SharedMemory *const> sharedMemory) {
  PRECAST_RETURN_IF_ERROR(simulator.createDevice(*serialized.socs()));
  PRECAST_RETURN_IF_ERROR(simulator.createContext());
  for (const SharedMemory *memory : sharedMemory) {
    Result<MemoryHandle> handle = simulator.registerMemory(
        memory->getDescriptor(), memory->getBytes().size());
    PRECAST_RETURN_IF_ERROR(handle.status());
    PRECAST_RETURN_IF_ERROR(
        registrations.append({memory->getBytes(), *handle}));
  }

  List<GraphTensor> tensors;
  for (const schema::qnn::Tensor *declared : *serialized.tensors()) {
    Result<GraphTensor> tensor = GraphTensor::rebuild(*declared);
    PRECAST_RETURN_IF_ERROR(tensor.status());
    PRECAST_RETURN_IF_ERROR(tensors.append(std::move(*tensor)));
  }
  for (const schema::qnn::Node *node : *serialized.nodes())
    PRECAST_RETURN_IF_ERROR(simulator.validateOp(*node, tensors));
  PRECAST_RETURN_IF_ERROR(build(tensors));
  PRECAST_RETURN_IF_ERROR(selectDumped());
  return graph->finalize();
}

/// The ids that the graph assigns are positions, as the serialized ones are.
Status SimulatedGraph::build(List<GraphTensor> &tensors) {
  Result<Graph *> created = simulator.createGraph();
  PRECAST_RETURN_IF_ERROR(created.status());
  graph = *created;
  for (GraphTensor &tensor : tensors)
    PRECAST_RETURN_IF_ERROR(graph->addTensor(std::move(tensor)).status());
  for (const schema::qnn::Node *node : *serialized.nodes()) {
    PRECAST_RETURN_IF_ERROR(graph->addNode(*node));
    PRECAST_RETURN_IF_ERROR(blame(*node, checkWorkspace(*node)));
  }
  return {};
}

Status SimulatedGraph::checkWorkspace(const schema::qnn::Node &node) const {
  Span<GraphTensor> tensors = graph->getTensors();
  auto overlap = [&](uint32_t lhs, uint32_t rhs) {
    const auto *left =
        serialized.tensors()->Get(lhs)->memory_as_WorkspaceSlot();
    const auto *right =
        serialized.tensors()->Get(rhs)->memory_as_WorkspaceSlot();
    return lhs != rhs && left && right &&
           left->offset() < right->offset() + tensors[rhs].getByteSize() &&
           right->offset() < left->offset() + tensors[lhs].getByteSize();
  };
  for (uint32_t output : *node.outputs())
    for (const auto *ids : {node.inputs(), node.outputs()})
      for (uint32_t id : *ids)
        if (overlap(output, id))
          return Status(StatusCode::InvalidFile, "its output overlaps \"{}\"",
                        tensors[id].getName());
  return {};
}

Status SimulatedGraph::selectDumped() {
  for (const schema::qnn::Node *node : *serialized.nodes())
    for (uint32_t id : *node->outputs()) {
      const GraphTensor &tensor = graph->getTensors()[id];
      if (!dump || !dump->selects(tensor.getName()))
        continue;
      if (tensor.getRole() == Role::Native)
        PRECAST_RETURN_IF_ERROR(graph->expose(id));
      PRECAST_RETURN_IF_ERROR(dumped.append(id));
    }
  return {};
}

Status SimulatedGraph::bindArgument(GraphTensor &tensor,
                                    const Tensor &given) const {
  Span<uint8_t> bytes(static_cast<uint8_t *>(given.data), getByteSize(given));
  for (const auto &[shared, handle] : registrations) {
    // An address before the buffer wraps around to beyond it.
    uint64_t offset = reinterpret_cast<uintptr_t>(bytes.data()) -
                      reinterpret_cast<uintptr_t>(shared.data());
    if (fitsWithin(offset, bytes.size(), shared.size())) {
      tensor.attach(handle, offset);
      return {};
    }
  }
  return tensor.borrow(bytes);
}

Status SimulatedGraph::bind(const DelegateCall &call) {
  PRECAST_RETURN_IF_ERROR(checkArgumentCounts(call, serialized, arguments));
  uint8_t *workspace = nullptr;
  if (serialized.workspace_bytes() != 0) {
    const Tensor &given = call.outputs[arguments.outputs];
    workspace = static_cast<uint8_t *>(given.data);
    if (getByteSize(given) < serialized.workspace_bytes() ||
        !isAligned(workspace, kWorkspaceAlignment))
      return Status(
          StatusCode::InvalidFile,
          "the qnn graph needs a workspace of {} bytes, aligned to {}",
          serialized.workspace_bytes(), kWorkspaceAlignment);
  }

  for (const schema::qnn::Tensor *declared : *serialized.tensors()) {
    GraphTensor &tensor = graph->getTensors()[declared->id()];
    if (declared->memory_as_Argument()) {
      Result<const Tensor *> given =
          findArgument(call, *declared, tensor.getView());
      PRECAST_RETURN_IF_ERROR(given.status());
      PRECAST_RETURN_IF_ERROR(bindArgument(tensor, **given));
    } else if (tensor.getRole() == Role::Native) {
      PRECAST_RETURN_IF_ERROR(tensor.borrow(
          {workspace + declared->memory_as_WorkspaceSlot()->offset(),
           static_cast<size_t>(tensor.getByteSize())}));
    }
  }
  return {};
}

Status SimulatedGraph::execute(const DelegateCall &call) {
  PRECAST_RETURN_IF_ERROR(bind(call));
  PRECAST_RETURN_IF_ERROR(graph->execute());
  for (uint32_t id : dumped) {
    const GraphTensor &tensor = graph->getTensors()[id];
    Tensor view = tensor.getView();
    view.data = simulator.getData(tensor)->data();
    PRECAST_RETURN_IF_ERROR(
        dump->receive(toView(serialized.name()), tensor.getName(), view));
  }
  return {};
}

} // namespace

LoadResult loadOnSimulator(const schema::qnn::Graph &graph,
                           const Options &options) {
  if (!options.soc.empty())
    PRECAST_RETURN_IF_ERROR(findSoc(graph, options.soc).status());
  std::unique_ptr<SimulatedGraph> loaded(
      new (std::nothrow) SimulatedGraph(graph, options.dump));
  if (!loaded)
    return Status(StatusCode::OutOfMemory, "cannot allocate a qnn graph");
  PRECAST_RETURN_IF_ERROR(loaded->load(options.sharedMemory));
  return {std::move(loaded)};
}

} // namespace precast::runtime::qnn
