#ifndef PRECAST_RUNTIME_BACKENDS_QNN_VERIFIER_H
#define PRECAST_RUNTIME_BACKENDS_QNN_VERIFIER_H

#include "runtime/core/Result.h"

namespace precast::runtime::qnn {

/// Checks that a blob of any bytes is a graph: that its ids are valid, and that
/// its tensors are sound and lie in their memory. Whether a node suits its op
/// and its tensors is left to the driver.
Status verifyGraph(Span<const uint8_t> blob);

} // namespace precast::runtime::qnn

#endif // PRECAST_RUNTIME_BACKENDS_QNN_VERIFIER_H
