#ifndef PRECAST_RUNTIME_BACKENDS_QNN_HTP_CHILDPROCESS_H
#define PRECAST_RUNTIME_BACKENDS_QNN_HTP_CHILDPROCESS_H

#include "runtime/core/Result.h"

#include <functional>
#include <vector>

namespace precast::runtime::qnn {

using ChildResult = Result<std::vector<uint8_t>>;

/// What `work` returns in a copy of this process, whose output is discarded.
/// If that process dies, the error says so of `what`.
ChildResult runInChildProcess(const char *what,
                              const std::function<ChildResult()> &work);

} // namespace precast::runtime::qnn

#endif // PRECAST_RUNTIME_BACKENDS_QNN_HTP_CHILDPROCESS_H
