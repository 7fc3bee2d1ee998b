#include "runtime/backends/cpu/CpuBackend.h"

#include "runtime/backends/cpu/LinkedBackend.h"
#include "runtime/platform/Mapping.h"

#include <new>

namespace precast::runtime::cpu {
namespace {

/// Copies code that is not yet executable to memory that is.
class MappingBackend : public LinkedBackend {
public:
  DelegateNeeds getNeeds(Span<const uint8_t> blob) const override {
    DelegateNeeds needs = LinkedBackend::getNeeds(blob);
    needs.instanceBytes = sizeof(Mapped);
    return needs;
  }

  Status init(const DelegateSource &source, void *instance) const override {
    Instance chosen = choose(source.blob);
    Result<Mapping> copy =
        source.isExecutable ? Mapping() : Mapping::mapCode(chosen.code);
    if (!copy.ok())
      return copy.status();
    if (!source.isExecutable)
      chosen.code = copy->getBytes();
    new (instance) Mapped{chosen, std::move(*copy)};
    return {};
  }

  void destroy(void *instance) const override {
    static_cast<Mapped *>(instance)->~Mapped();
  }

private:
  struct Mapped {
    Instance instance;
    Mapping copy;
  };
};

class MeasuringBackend final : public MappingBackend {
public:
  Status checkAvailable(Span<const uint8_t> blob) const override {
    return checkWellFormed(blob);
  }

  Status init(const DelegateSource &, void *) const override {
    return Status(StatusCode::Unsupported, "this backend only measures");
  }
};

} // namespace

const Backend &getMeasuringBackend() {
  static constexpr MeasuringBackend backend;
  return backend;
}

const Backend &getBackend() {
  static constexpr MappingBackend backend;
  return backend;
}

} // namespace precast::runtime::cpu
