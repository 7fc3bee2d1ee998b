#ifndef PRECAST_RUNTIME_BACKENDS_QNN_LOADEDGRAPH_H
#define PRECAST_RUNTIME_BACKENDS_QNN_LOADEDGRAPH_H

#include "runtime/core/Backend.h"

#include <memory>

namespace precast::runtime::qnn {

/// What a driver makes of one delegate.
class LoadedGraph {
public:
  virtual ~LoadedGraph() = default;
  virtual Status execute(const DelegateCall &call) = 0;
};

using LoadResult = Result<std::unique_ptr<LoadedGraph>>;

} // namespace precast::runtime::qnn

#endif // PRECAST_RUNTIME_BACKENDS_QNN_LOADEDGRAPH_H
