// How the tensors of a call meet those of a graph, for either driver.

#ifndef PRECAST_RUNTIME_BACKENDS_QNN_ARGUMENTS_H
#define PRECAST_RUNTIME_BACKENDS_QNN_ARGUMENTS_H

#include "runtime/core/Backend.h"
#include "runtime/schema/qnn_generated.h"

namespace precast::runtime::qnn {

struct ArgumentCounts {
  size_t inputs = 0;
  /// Without the workspace.
  size_t outputs = 0;
};

/// Whether the argument of a tensor with this role is an output of the call.
inline bool isOutput(schema::qnn::Role role) {
  return role == schema::qnn::Role::AppRead ||
         role == schema::qnn::Role::AppReadWrite;
}

ArgumentCounts countArguments(const schema::qnn::Graph &graph);

Status checkArgumentCounts(const DelegateCall &call,
                           const schema::qnn::Graph &graph,
                           const ArgumentCounts &counts);

/// `given` may have no axis where `expected` is [1].
bool isSameShape(Span<const int64_t> given, Span<const int64_t> expected);

/// The tensor of a call with the right counts that `declared` borrows. It must
/// have the type and the shape of `expected`, and its encoding if both have
/// one.
Result<const Tensor *> findArgument(const DelegateCall &call,
                                    const schema::qnn::Tensor &declared,
                                    const Tensor &expected);

} // namespace precast::runtime::qnn

#endif // PRECAST_RUNTIME_BACKENDS_QNN_ARGUMENTS_H
