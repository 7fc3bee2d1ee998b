#ifndef PRECAST_RUNTIME_EXTENSIONS_RUNNER_H
#define PRECAST_RUNTIME_EXTENSIONS_RUNNER_H

#include "runtime/core/Session.h"
#include "runtime/extensions/LoadedProgram.h"
#include "runtime/platform/ThreadPool.h"

#include <map>
#include <vector>

namespace precast::runtime {

struct RunnerOptions {
  uint32_t threads = 1;
  /// See Program::checkWeightsHash.
  bool checkWeightsHash = true;
};

/// Owns all that it takes to run a program: its files, a thread pool, memory,
/// and a session with every bundled kernel and backend.
class Runner {
public:
  /// See LoadedProgram for both.
  static Result<Runner> fromFile(const std::string &path,
                                 const RunnerOptions &options = {});
  static Result<Runner> fromMemory(Span<const uint8_t> bytes,
                                   Span<const uint8_t> weights,
                                   const RunnerOptions &options = {});

  Runner(Runner &&) = default;
  /// It would free the old session's memory before ending that session.
  Runner &operator=(Runner &&) = delete;

  /// Inputs and outputs are in the order of the method's ports, and the fixed
  /// inputs may all be left out. Output tensors are the runner's, and the
  /// method's next run overwrites them.
  Result<std::vector<Value>> run(const Method &method,
                                 Span<const Value> inputs);

  const Program &getProgram() const { return program.get(); }
  const LoadedProgram &getLoadedProgram() const { return program; }
  const MemoryNeeds &getMemoryNeeds() const { return needs; }
  Session &getSession() { return session; }

private:
  Runner(LoadedProgram program, std::unique_ptr<ThreadPool> pool,
         const MemoryNeeds &needs, Buffer memory, Session session)
      : program(std::move(program)), pool(std::move(pool)), needs(needs),
        memory(std::move(memory)), session(std::move(session)) {}

  static Result<Runner> create(Result<LoadedProgram> program,
                               const RunnerOptions &options);
  Status bindOutputs(const Method &method);

  LoadedProgram program;
  std::unique_ptr<ThreadPool> pool;
  MemoryNeeds needs;
  Buffer memory;
  std::map<const schema::Method *, std::vector<Buffer>> outputBuffers;
  /// Last, so that it ends before what it borrows.
  Session session;
};

} // namespace precast::runtime

#endif // PRECAST_RUNTIME_EXTENSIONS_RUNNER_H
