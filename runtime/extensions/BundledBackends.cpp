#include "runtime/extensions/BundledBackends.h"

#include "runtime/backends/cpu/CpuBackend.h"
#include "runtime/backends/qnn/Simulator.h"

namespace precast::runtime {

Span<const Backend *const> getBundledBackends() {
  static const Backend *const backends[] = {
      &cpu::getBackend(),
      &qnn::getSimulator(),
  };
  return backends;
}

Span<const Backend *const> getCodelessBackends() {
  static const Backend *const backends[] = {&qnn::getSimulator()};
  return backends;
}

} // namespace precast::runtime
