#ifndef PRECAST_RUNTIME_BACKENDS_QNN_SOCS_H
#define PRECAST_RUNTIME_BACKENDS_QNN_SOCS_H

#include "runtime/core/Result.h"
#include "runtime/schema/qnn_generated.h"

#include <string>

namespace precast::runtime::qnn {

/// On x86 Qualcomm's libraries emulate an NPU, of whichever SoC is asked for.
#if defined(__x86_64__) || defined(__i386__)
constexpr bool kHtpIsEmulated = true;
#else
constexpr bool kHtpIsEmulated = false;
#endif

/// As in "SM8650", or empty if the system does not say.
std::string detectSoc();

/// The graph's profile of that name, in either case. "SM8650-AC" is a grade of
/// SM8650. The error lists the SoCs that the graph has.
Result<const schema::qnn::Soc *> findSoc(const schema::qnn::Graph &graph,
                                         std::string_view name);

} // namespace precast::runtime::qnn

#endif // PRECAST_RUNTIME_BACKENDS_QNN_SOCS_H
