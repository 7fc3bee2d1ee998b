#ifndef PRECAST_RUNTIME_BACKENDS_QNN_HTP_CONTEXTS_H
#define PRECAST_RUNTIME_BACKENDS_QNN_HTP_CONTEXTS_H

#include "runtime/core/Result.h"
#include "runtime/schema/qnn_generated.h"

namespace precast::runtime::qnn {

inline constexpr char kContextsIdentifier[] = "PQNC";

struct ChosenContext {
  const schema::qnn::Context *context;
  const schema::qnn::Soc *soc;
};

/// Verifies a delegate's data, and finds the context for the SoC of that name.
/// With no name it takes this device's, or on the emulator the first.
Result<ChosenContext> chooseContext(const schema::qnn::Graph &graph,
                                    Span<const uint8_t> data,
                                    std::string_view soc);

/// Whether the libraries are of the release that built the context. Builds of
/// one release differ only after the third number.
Status checkSdkVersion(const schema::qnn::Context &context,
                       std::string_view installed);

} // namespace precast::runtime::qnn

#endif // PRECAST_RUNTIME_BACKENDS_QNN_HTP_CONTEXTS_H
