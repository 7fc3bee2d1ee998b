#ifndef PRECAST_RUNTIME_CORE_EXECUTOR_H
#define PRECAST_RUNTIME_CORE_EXECUTOR_H

#include <cstdint>

namespace precast::runtime {

/// Spreads work over threads. An application implements this to lend its own.
class Executor {
public:
  /// Does the items [begin, end). It never blocks, and is fastest when ranges
  /// are few and long.
  using Task = void (*)(void *context, int64_t begin, int64_t end,
                        uint32_t worker);

  /// At least 1, and constant.
  virtual uint32_t getWorkerCount() const = 0;

  /// Calls `task` on ranges that cover [0, items) once, and returns when all
  /// have finished. Ranges that run at once get different values of `worker`,
  /// all below the worker count.
  virtual void run(int64_t items, Task task, void *context) = 0;

protected:
  ~Executor() = default;
};

} // namespace precast::runtime

#endif // PRECAST_RUNTIME_CORE_EXECUTOR_H
