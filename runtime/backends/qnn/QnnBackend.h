#ifndef PRECAST_RUNTIME_BACKENDS_QNN_QNNBACKEND_H
#define PRECAST_RUNTIME_BACKENDS_QNN_QNNBACKEND_H

#include "runtime/backends/qnn/Options.h"
#include "runtime/core/Backend.h"

namespace precast::runtime::qnn {

inline constexpr char kBackendName[] = "qnn";

/// Runs `qnn` graphs with the driver that its options name. To the simulator a
/// graph is only data, and is safe whatever its bytes are. The htp driver gives
/// Qualcomm's libraries a context binary, which is as trusted as machine code.
class QnnBackend final : public Backend {
public:
  explicit QnnBackend(const Options &options = {}, bool allowMachineCode = true)
      : options(options), allowMachineCode(allowMachineCode) {}

  const char *getName() const override { return kBackendName; }
  Status checkAvailable(Span<const uint8_t> blob) const override;
  DelegateNeeds getNeeds(Span<const uint8_t> blob) const override;
  Status init(const DelegateSource &source, void *instance) const override;
  Status execute(void *instance, const DelegateCall &call) const override;
  void destroy(void *instance) const override;

private:
  Options options;
  bool allowMachineCode;
};

} // namespace precast::runtime::qnn

#endif // PRECAST_RUNTIME_BACKENDS_QNN_QNNBACKEND_H
