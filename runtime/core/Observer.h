#ifndef PRECAST_RUNTIME_CORE_OBSERVER_H
#define PRECAST_RUNTIME_CORE_OBSERVER_H

#include <cstdint>

namespace precast::runtime {

/// Follows a run, on the thread that started it.
class Observer {
public:
  /// The instruction at `position` is about to run, and the one before it has
  /// finished on every thread.
  virtual void enterInstruction(uint32_t position) = 0;

protected:
  ~Observer() = default;
};

} // namespace precast::runtime

#endif // PRECAST_RUNTIME_CORE_OBSERVER_H
