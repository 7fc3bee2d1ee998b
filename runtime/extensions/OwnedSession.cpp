#include "runtime/extensions/OwnedSession.h"

#include "runtime/core/Sizes.h"
#include "runtime/kernels/Kernels.h"

#include <algorithm>
#include <unistd.h>

namespace precast::runtime {

Environment getBundledEnvironment(Executor *executor,
                                  const BundledBackends &backends) {
  Environment environment;
  environment.kernels = kernels::getAllKernels();
  environment.backends = backends.get();
  environment.executor = executor;
  return environment;
}

static uint64_t addSaturating(uint64_t lhs, uint64_t rhs) {
  return checkedAdd(lhs, rhs).value_or(UINT64_MAX);
}

static uint64_t getGreatestPortBytes(const Program &program) {
  uint64_t greatest = 0;
  for (size_t index = 0; index < program.getMethodCount(); ++index) {
    Method method = program.getMethod(index);
    uint64_t bytes = 0;
    for (size_t port = 0; port < method.getInputCount(); ++port)
      bytes = addSaturating(bytes, method.getInput(port).bytes);
    for (size_t port = 0; port < method.getOutputCount(); ++port)
      bytes = addSaturating(bytes, method.getOutput(port).bytes);
    greatest = std::max(greatest, bytes);
  }
  return greatest;
}

/// A system that overcommits would grant the memory, and kill the process when
/// it is used.
static Status checkRam(uint64_t bytes, const Limits &limits) {
  uint64_t most = limits.maxRamBytes;
  if (most == 0)
    most = checkedMul<uint64_t>(sysconf(_SC_PHYS_PAGES), sysconf(_SC_PAGESIZE))
               .value_or(UINT64_MAX);
  if (bytes <= most)
    return {};
  return Status(StatusCode::OutOfMemory,
                "the program needs {} bytes of RAM for its arena, state, "
                "inputs and outputs, but {} {}",
                bytes, limits.maxRamBytes ? "the limit is" : "this machine has",
                most);
}

Result<OwnedSession> OwnedSession::create(const Program &program,
                                          const ModuleOptions &options) {
  std::unique_ptr<BundledBackends> backends(new (std::nothrow) BundledBackends(
      options.allowMachineCode, options.qnn));
  if (!backends)
    return Status(StatusCode::OutOfMemory, "cannot allocate the backends");
  std::unique_ptr<ThreadPool> pool;
  Executor *executor = options.executor;
  if (!executor) {
    Result<std::unique_ptr<ThreadPool>> started =
        ThreadPool::create(options.threads);
    if (!started.ok())
      return started.status();
    pool = std::move(*started);
    executor = pool.get();
  }
  Environment environment = getBundledEnvironment(executor, *backends);
  environment.maxLoopTrips = options.limits.maxLoopTrips;
  Result<MemoryNeeds> needs = Session::getMemoryNeeds(program, environment);
  if (!needs.ok())
    return needs.status();
  PRECAST_RETURN_IF_ERROR(
      checkRam(addSaturating(needs->getTotal(), getGreatestPortBytes(program)),
               options.limits));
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
