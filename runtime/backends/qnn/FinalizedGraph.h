#ifndef PRECAST_RUNTIME_BACKENDS_QNN_FINALIZEDGRAPH_H
#define PRECAST_RUNTIME_BACKENDS_QNN_FINALIZEDGRAPH_H

#include "runtime/backends/qnn/Ops.h"
#include "runtime/backends/qnn/Verifier.h"
#include "runtime/core/Backend.h"

namespace precast::runtime::qnn {

/// A verified graph whose nodes have become kernel calls. It lies at the start
/// of memory that the caller gives, with its arrays behind it.
class FinalizedGraph {
public:
  static uint64_t getByteSize(const schema::qnn::Graph &graph);

  /// `memory` has that many bytes, and is aligned for any type.
  static Status create(const schema::qnn::Graph &graph, void *memory);

  Status execute(const DelegateCall &call);

private:
  struct TensorState {
    Tensor tensor;
    /// Whether the call, or a node that is already prepared, fills it.
    bool hasValue = false;
  };

  explicit FinalizedGraph(const schema::qnn::Graph &graph)
      : graph(graph), arguments(countArguments(graph)) {}

  void addTensor(const schema::qnn::Tensor &declared, int32_t *&zeroPoints,
                 float *&scales);
  Status addNode(const schema::qnn::Node &node, Step &step, Tensor *&operands);
  Status bind(const DelegateCall &call);

  const schema::qnn::Graph &graph;
  ArgumentCounts arguments;
  /// Indexed by id.
  TensorState *tensors = nullptr;
  /// One for each node.
  Step *steps = nullptr;
};

} // namespace precast::runtime::qnn

#endif // PRECAST_RUNTIME_BACKENDS_QNN_FINALIZEDGRAPH_H
