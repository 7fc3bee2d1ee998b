#ifndef PRECAST_RUNTIME_EXTENSIONS_BUNDLEDBACKENDS_H
#define PRECAST_RUNTIME_EXTENSIONS_BUNDLEDBACKENDS_H

#include "runtime/backends/qnn/QnnBackend.h"

namespace precast::runtime {

/// Every backend that ships with Precast, as one session is to have them.
class BundledBackends {
public:
  BundledBackends(bool allowMachineCode, const qnn::Options &qnnOptions);
  BundledBackends(const BundledBackends &) = delete;
  BundledBackends &operator=(const BundledBackends &) = delete;

  Span<const Backend *const> get() const { return {backends, count}; }

private:
  static constexpr size_t kCapacity = 8;

  qnn::QnnBackend qnnBackend;
  const Backend *backends[kCapacity] = {};
  size_t count = 0;
};

/// With their default options.
Span<const Backend *const> getBundledBackends();

} // namespace precast::runtime

#endif // PRECAST_RUNTIME_EXTENSIONS_BUNDLEDBACKENDS_H
