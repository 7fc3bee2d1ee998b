#ifndef PRECAST_RUNTIME_EXTENSIONS_OWNEDSESSION_H
#define PRECAST_RUNTIME_EXTENSIONS_OWNEDSESSION_H

#include "runtime/extensions/BundledBackends.h"
#include "runtime/extensions/ModuleOptions.h"
#include "runtime/platform/Buffer.h"
#include "runtime/platform/ThreadPool.h"

namespace precast::runtime {

/// A session with every bundled kernel and backend, and the memory and threads
/// that it borrows. Module and the C API are both made of one.
struct OwnedSession {
  /// It does not look at the weights' hash.
  static Result<OwnedSession> create(const Program &program,
                                     const ModuleOptions &options);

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
