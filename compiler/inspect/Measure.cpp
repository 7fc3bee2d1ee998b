#include "compiler/inspect/Measure.h"

#include "compiler/backends/Backend.h"
#include "runtime/backends/cpu/CpuBackend.h"
#include "runtime/extensions/BundledBackends.h"
#include "runtime/kernels/Kernels.h"
#include "runtime/schema/program_generated.h"

#include <deque>

namespace mlir::precast {

using runtime::Span;
using runtime::Status;

namespace {
/// Stands for a backend that only the application has.
class UnknownBackend final : public runtime::Backend {
public:
  explicit UnknownBackend(const char *name) : name(name) {}

  const char *getName() const override { return name; }
  Status checkAvailable(Span<const uint8_t>) const override { return {}; }
  runtime::DelegateNeeds getNeeds(Span<const uint8_t>) const override {
    return {0, 0, UINT32_MAX};
  }
  Status init(const runtime::DelegateSource &, void *) const override {
    return refuse();
  }
  Status execute(void *, const runtime::DelegateCall &) const override {
    return refuse();
  }
  void destroy(void *) const override {}

private:
  Status refuse() const {
    return Status(runtime::StatusCode::Unsupported, "there is no backend {}",
                  name);
  }

  const char *name;
};
} // namespace

runtime::Result<runtime::MemoryNeeds>
measureSession(const runtime::Program &program,
               llvm::SetVector<StringRef> &unknown) {
  SmallVector<const runtime::Backend *> backends = {
      &runtime::cpu::getMeasuringBackend()};
  llvm::append_range(backends, runtime::getBundledBackends());
  for (const BackendKind &kind : getRegisteredBackends())
    if (kind.runtimeHalf)
      backends.push_back(kind.runtimeHalf);

  std::deque<UnknownBackend> standIns;
  if (const auto *delegates = program.getSchema().delegates())
    for (const auto *delegate : *delegates) {
      StringRef name = delegate->backend()->c_str();
      if (llvm::none_of(backends, [&](const runtime::Backend *each) {
            return name == each->getName();
          })) {
        unknown.insert(name);
        backends.push_back(&standIns.emplace_back(name.data()));
      }
    }
  runtime::Environment environment;
  environment.kernels = ::precast::kernels::getAllKernels();
  environment.backends = backends;
  return runtime::Session::getMemoryNeeds(program, environment);
}

} // namespace mlir::precast
