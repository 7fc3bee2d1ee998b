#include "runtime/extensions/BundledBackends.h"

#include "runtime/backends/cpu/CpuBackend.h"

namespace precast::runtime {

Span<const Backend *const> getBundledBackends() {
  static const Backend *const backends[] = {
      &cpu::getBackend(),
  };
  return backends;
}

} // namespace precast::runtime
