#ifndef PRECAST_RUNTIME_EXTENSIONS_OWNEDSESSION_H
#define PRECAST_RUNTIME_EXTENSIONS_OWNEDSESSION_H

#include "runtime/core/Session.h"
#include "runtime/extensions/Buffer.h"
#include "runtime/platform/ThreadPool.h"

namespace precast::runtime {

/// A session with every bundled kernel and backend, and the memory and threads
/// that it borrows. Module and the C API are both made of one.
struct OwnedSession {
  /// Starts a pool of `threads` unless there is an `executor`.
  static Result<OwnedSession> create(const Program &program, uint32_t threads,
                                     Executor *executor, bool allowMachineCode);

  std::unique_ptr<ThreadPool> pool;
  MemoryNeeds needs;
  Buffer memory;
  /// Last, so that it ends before what it borrows.
  Session session;
};

/// Every bundled kernel and backend, less `cpu` if machine code is refused.
Environment getBundledEnvironment(Executor *executor, bool allowMachineCode);

} // namespace precast::runtime

#endif // PRECAST_RUNTIME_EXTENSIONS_OWNEDSESSION_H
