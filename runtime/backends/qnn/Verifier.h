#ifndef PRECAST_RUNTIME_BACKENDS_QNN_VERIFIER_H
#define PRECAST_RUNTIME_BACKENDS_QNN_VERIFIER_H

#include "runtime/backends/qnn/Arguments.h"
#include "runtime/core/Tensor.h"
#include "runtime/schema/qnn_generated.h"

namespace precast::runtime::qnn {

/// What the workspace of a call must be aligned to: the widest element.
constexpr size_t kWorkspaceAlignment = alignof(uint64_t);

/// Checks that a blob of any bytes is a graph: that its ids are valid, that its
/// tensors have sizes and lie in their memory, and that no node writes an input
/// or a constant. Whether a node suits its op is left to the driver.
Status verifyGraph(Span<const uint8_t> blob);

/// The type and the shape of a tensor of a verified graph.
Tensor describeTensor(const schema::qnn::Tensor &tensor);

} // namespace precast::runtime::qnn

#endif // PRECAST_RUNTIME_BACKENDS_QNN_VERIFIER_H
