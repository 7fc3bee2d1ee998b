#include "runtime/extensions/OwnedSession.h"

#include "runtime/kernels/Kernels.h"

namespace precast::runtime {

Environment getBundledEnvironment(Executor *executor,
                                  const BundledBackends &backends) {
  Environment environment;
  environment.kernels = kernels::getAllKernels();
  environment.backends = backends.get();
  environment.executor = executor;
  return environment;
}

Result<OwnedSession> OwnedSession::create(const Program &program,
                                          uint32_t threads, Executor *executor,
                                          bool allowMachineCode,
                                          const qnn::Options &qnnOptions) {
  std::unique_ptr<BundledBackends> backends(
      new (std::nothrow) BundledBackends(allowMachineCode, qnnOptions));
  if (!backends)
    return Status(StatusCode::OutOfMemory, "cannot allocate the backends");
  std::unique_ptr<ThreadPool> pool;
  if (!executor) {
    Result<std::unique_ptr<ThreadPool>> started = ThreadPool::create(threads);
    if (!started.ok())
      return started.status();
    pool = std::move(*started);
    executor = pool.get();
  }
  Environment environment = getBundledEnvironment(executor, *backends);
  Result<MemoryNeeds> needs = Session::getMemoryNeeds(program, environment);
  if (!needs.ok())
    return needs.status();
  Result<Buffer> memory = Buffer::allocate(needs->getTotal());
  if (!memory.ok())
    return memory.status();
  Result<Session> session = Session::create(program, environment, *memory);
  if (!session.ok())
    return session.status();
  return OwnedSession{std::move(backends), std::move(pool), *needs,
                      std::move(*memory), std::move(*session)};
}

} // namespace precast::runtime
