#include "runtime/extensions/BundledBackends.h"

#include "runtime/backends/cpu/CpuBackend.h"

namespace precast::runtime {

BundledBackends::BundledBackends(bool allowMachineCode,
                                 const qnn::Options &qnnOptions)
    : qnnBackend(qnnOptions, allowMachineCode) {
  if (allowMachineCode)
    backends[count++] = &cpu::getBackend();
  backends[count++] = &qnnBackend;
}

Span<const Backend *const> getBundledBackends() {
  static const BundledBackends backends(/*allowMachineCode=*/true, {});
  return backends.get();
}

} // namespace precast::runtime
