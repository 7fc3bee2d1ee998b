#ifndef PRECAST_RUNTIME_EXTENSIONS_OWNEDSESSION_H
#define PRECAST_RUNTIME_EXTENSIONS_OWNEDSESSION_H

#include "runtime/core/Session.h"
#include "runtime/extensions/BundledBackends.h"
#include "runtime/platform/Buffer.h"
#include "runtime/platform/ThreadPool.h"

namespace precast::runtime {

/// A session with every bundled kernel and backend, and the memory and threads
/// that it borrows. Module and the C API are both made of one.
struct OwnedSession {
  /// Starts a pool of `threads` unless there is an `executor`.
  static Result<OwnedSession> create(const Program &program, uint32_t threads,
                                     Executor *executor, bool allowMachineCode,
                                     const qnn::Options &qnnOptions);

  std::unique_ptr<BundledBackends> backends;
  std::unique_ptr<ThreadPool> pool;
  MemoryNeeds needs;
  Buffer memory;
  /// Last, so that it ends before what it borrows.
  Session session;
};

/// These backends, and every bundled kernel.
Environment getBundledEnvironment(Executor *executor,
                                  const BundledBackends &backends);

} // namespace precast::runtime

#endif // PRECAST_RUNTIME_EXTENSIONS_OWNEDSESSION_H
