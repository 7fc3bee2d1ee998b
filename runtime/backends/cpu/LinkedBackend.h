#ifndef PRECAST_RUNTIME_BACKENDS_CPU_LINKEDBACKEND_H
#define PRECAST_RUNTIME_BACKENDS_CPU_LINKEDBACKEND_H

#include "runtime/core/Backend.h"

namespace precast::runtime::cpu {

/// Runs the machine code of a program that was compiled to an object file, from
/// where the linker put it. It needs no operating system.
class LinkedBackend : public Backend {
public:
  const char *getName() const override { return "cpu"; }
  Status checkAvailable(Span<const uint8_t> blob) const override;
  DelegateNeeds getNeeds(Span<const uint8_t> blob) const override;
  Status init(const DelegateSource &source, void *instance) const override;
  Status execute(void *instance, const DelegateCall &call) const override;
  void destroy(void *) const override {}

protected:
  /// The part of `checkAvailable` that holds on any machine.
  static Status checkWellFormed(Span<const uint8_t> blob);

  struct Instance {
    /// A schema::cpu::Image.
    const void *image;
    /// Its code, where that can run.
    Span<const uint8_t> code;
  };

  /// With the code where it lies in the blob.
  static Instance choose(Span<const uint8_t> blob);
};

const Backend &getLinkedBackend();

} // namespace precast::runtime::cpu

#endif // PRECAST_RUNTIME_BACKENDS_CPU_LINKEDBACKEND_H
