#ifndef PRECAST_RUNTIME_CORE_SESSION_H
#define PRECAST_RUNTIME_CORE_SESSION_H

#include "runtime/core/Backend.h"
#include "runtime/core/Kernel.h"
#include "runtime/core/Observer.h"
#include "runtime/core/Program.h"

namespace precast::runtime {

struct Machine;

/// Enough for a step on each sample of ten minutes of speech, and few enough
/// that a small loop with no end stops in seconds.
constexpr uint64_t kDefaultMaxLoopTrips = uint64_t(1) << 24;

/// What an application lends to a session. The arrays, and whatever they point
/// to, must outlive it. Only what is named here gets linked, and leaving out
/// the `cpu` backend refuses every program that needs machine code.
struct Environment {
  Span<const Kernel> kernels;
  Span<const Backend *const> backends;
  /// Null to do everything on the calling thread.
  Executor *executor = nullptr;
  /// A run fails once it has branched backwards more often than this.
  uint64_t maxLoopTrips = kDefaultMaxLoopTrips;
};

/// In bytes. The caller's inputs and outputs are not included.
struct MemoryNeeds {
  size_t getTotal() const { return bookkeeping + state + scratch + arena; }

  /// Registers, bindings and the instances of delegates.
  size_t bookkeeping = 0;
  size_t state = 0;
  /// For the workers beyond the first.
  size_t scratch = 0;
  /// The greatest of any method; they share it.
  size_t arena = 0;
};

/// What became of one delegate. Its text lasts as long as the session.
struct DelegateInfo {
  std::string_view backend;
  /// The program has another way to do its work.
  bool isOptional = false;
  bool isLoaded = false;
  /// Why it is not loaded, or else empty.
  const char *reason = "";
};

/// The mutable side of a program: its arena, its state and its bindings, all in
/// memory that the caller gives. It runs one method at a time; for concurrency,
/// make several sessions of one Program.
class Session {
public:
  static constexpr size_t kMemoryAlignment = 64;

  static Result<MemoryNeeds> getMemoryNeeds(const Program &program,
                                            const Environment &environment);

  /// `memory` is aligned, has at least the total of the needs, and outlives the
  /// session. Portable calls of static shape are checked here, once.
  static Result<Session> create(const Program &program,
                                const Environment &environment,
                                Span<uint8_t> memory);

  Session(Session &&other) noexcept
      : machine(std::exchange(other.machine, nullptr)) {}
  Session &operator=(Session &&other) noexcept {
    std::swap(machine, other.machine);
    return *this;
  }
  ~Session();

  /// A binding lasts until it is replaced, and copies no tensor data. Buffers
  /// are aligned for their elements, and an output overlaps no other buffer.
  /// The encoding of an input is the port's, whatever `value` says.
  Status bindInput(const Method &method, size_t index, const Value &value);

  /// For tensors only. `PortInfo::bytes` is always enough; where extents vary,
  /// less will do for as long as the actual results fit.
  Status bindOutput(const Method &method, size_t index, Span<uint8_t> buffer);

  /// After a failure the session is still usable, but outputs and state may
  /// have been partly written.
  Status run(const Method &method, Observer *observer = nullptr);

  /// What the method's last run gave, which must have succeeded: a scalar, or
  /// the bound buffer with its actual shape.
  Result<Value> getOutput(const Method &method, size_t index) const;

  /// Only for an Observer of this method, or right after its run: where the
  /// method's tensor `index` lies now. What it holds is meaningful only while
  /// that tensor is live.
  Result<Tensor> getTensor(const Method &method, uint32_t index) const;

  size_t getDelegateCount() const;
  /// `index` must be below the count.
  DelegateInfo getDelegate(size_t index) const;

  /// Sets all state back to zeros.
  void resetState();

private:
  explicit Session(Machine &machine) : machine(&machine) {}

  Machine *machine;
};

} // namespace precast::runtime

#endif // PRECAST_RUNTIME_CORE_SESSION_H
