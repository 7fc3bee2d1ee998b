#ifndef PRECAST_RUNTIME_BACKENDS_QNN_TENSORDUMP_H
#define PRECAST_RUNTIME_BACKENDS_QNN_TENSORDUMP_H

#include "runtime/core/Result.h"
#include "runtime/core/Tensor.h"

namespace precast::runtime::qnn {

/// Takes copies of what the nodes of simulated graphs write.
class TensorDump {
public:
  /// Asked at load of each tensor that a node writes. An intermediate that is
  /// selected becomes AppRead, with a buffer of its own.
  virtual bool selects(std::string_view name) = 0;

  /// Called for each of those after every run of its graph. The arguments last
  /// until it returns, and an error fails the run.
  virtual Status receive(std::string_view graph, std::string_view name,
                         const Tensor &tensor) = 0;

protected:
  ~TensorDump() = default;
};

} // namespace precast::runtime::qnn

#endif // PRECAST_RUNTIME_BACKENDS_QNN_TENSORDUMP_H
