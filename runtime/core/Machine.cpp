#include "runtime/core/Machine.h"

#include "runtime/core/Sizes.h"

#include <algorithm>
#include <new>

namespace precast::runtime {
namespace {

/// Hands out consecutive parts of a block, or null ones if there is no block.
class Carver {
public:
  explicit Carver(uint8_t *base) : base(base) {}

  [[gnu::noinline]] uint8_t *
  takeBytes(uint64_t bytes, size_t alignment = Session::kMemoryAlignment) {
    size_t start = (used + alignment - 1) & ~(alignment - 1);
    if (hasOverflowed() || !fitsWithin(start, bytes, PTRDIFF_MAX)) {
      used = SIZE_MAX;
      return nullptr;
    }
    used = start + bytes;
    return base ? base + start : nullptr;
  }

  [[gnu::noinline]] void *takeArray(uint32_t count, uint32_t size) {
    return takeBytes(uint64_t(count) * size, alignof(uint64_t));
  }

  template <typename T>
  void take(T *&array, uint32_t count) {
    static_assert(alignof(T) <= alignof(uint64_t));
    array = static_cast<T *>(takeArray(count, sizeof(T)));
  }

  /// Aligns, and returns the size of what was taken since the last region.
  [[gnu::noinline]] size_t endRegion() {
    takeBytes(0);
    return used - std::exchange(regionStart, used);
  }

  bool hasOverflowed() const { return used == SIZE_MAX; }

private:
  uint8_t *base;
  size_t used = 0;
  size_t regionStart = 0;
};

/// The most that any method or call needs.
struct Maxima {
  uint64_t arenaBytes = 0;
  uint32_t registers = 0;
  uint32_t tensors = 0;
  uint32_t callTensors = 0;
  uint32_t callScalars = 0;
};

Maxima findMaxima(const schema::Program &program) {
  Maxima most;
  for (const schema::Method *method : *program.methods()) {
    most.arenaBytes = std::max(most.arenaBytes, method->arena_bytes());
    most.registers = std::max(most.registers, method->register_count());
    most.tensors = std::max(most.tensors, method->tensors()->size());
    for (const schema::Instruction *instruction : *method->instructions()) {
      const schema::Call *call = instruction->operation_as_Call();
      if (!call)
        continue;
      most.callTensors = std::max(
          most.callTensors, getSize(call->inputs()) + getSize(call->outputs()));
      most.callScalars = std::max(
          most.callScalars, getSize(call->reads()) + getSize(call->writes()));
    }
  }
  return most;
}

Status reportMissing(const char *what, std::string_view name) {
  return Status(StatusCode::Unsupported,
                "the program needs the {} \"{}\", which this application does "
                "not include",
                what, name);
}

Status layOutKernels(Machine &machine, Carver &carver) {
  Span<const Kernel> available = machine.environment.kernels;
  uint32_t count = getSize(machine.program->kernels());
  carver.take(machine.kernels, count);
  for (uint32_t index = 0; index < count; ++index) {
    std::string_view name = toView(machine.program->kernels()->Get(index));
    const Kernel *found = available.begin();
    while (found != available.end() && name != found->name)
      ++found;
    if (found == available.end())
      return reportMissing("portable kernel", name);
    if (machine.kernels)
      machine.kernels[index] = found;
  }
  return {};
}

Status findBackend(const Environment &environment,
                   const schema::Delegate &delegate, const Backend *&found) {
  std::string_view name = toView(delegate.backend());
  for (const Backend *backend : environment.backends) {
    found = backend;
    if (name == backend->getName())
      return backend->checkAvailable(toSpan(delegate.blob()));
  }
  return reportMissing("backend", name);
}

/// Raises `scratchBytes` to what the delegates need for each worker.
Status layOutDelegates(Machine &machine, Carver &carver,
                       uint64_t &scratchBytes) {
  uint32_t count = getSize(machine.program->delegates());
  carver.take(machine.delegates, count);
  for (uint32_t index = 0; index < count; ++index) {
    const schema::Delegate &delegate =
        *machine.program->delegates()->Get(index);
    LoadedDelegate loaded = {};
    Status status = findBackend(machine.environment, delegate, loaded.backend);
    DelegateNeeds needs = {0, 0, UINT32_MAX};
    if (status.ok())
      needs = loaded.backend->getNeeds(toSpan(delegate.blob()));
    scratchBytes = std::max(scratchBytes, needs.scratchBytes);
    if (delegate.is_optional() && needs.instanceBytes < sizeof(Status))
      needs.instanceBytes = sizeof(Status);
    loaded.instance = carver.takeBytes(needs.instanceBytes);
    loaded.entryCount = needs.entryCount;
    if (!loaded.survives(delegate, status))
      return status;
    if (machine.delegates)
      machine.delegates[index] = loaded;
  }
  return {};
}

void layOutBindings(Machine &machine, Carver &carver) {
  const Tables<schema::Method> &methods = *machine.program->methods();
  carver.take(machine.bindings, methods.size());
  for (uint32_t index = 0; index < methods.size(); ++index) {
    Binding *bindings = nullptr;
    carver.take(bindings, methods[index]->inputs()->size() +
                              methods[index]->outputs()->size());
    if (machine.bindings)
      machine.bindings[index] = bindings;
  }
}

size_t layOutState(Machine &machine, Carver &carver) {
  uint8_t *start = carver.takeBytes(0);
  for (uint32_t index = 0; index < getSize(machine.program->states());
       ++index) {
    uint8_t *state =
        carver.takeBytes(machine.program->states()->Get(index)->bytes());
    if (machine.states)
      machine.states[index] = state;
  }
  machine.allState = {start, carver.endRegion()};
  return machine.allState.size();
}

} // namespace

bool LoadedDelegate::survives(const schema::Delegate &delegate,
                              const Status &outcome) {
  if (outcome.ok())
    return true;
  if (!delegate.is_optional() || outcome.code() == StatusCode::InvalidFile ||
      outcome.code() == StatusCode::InvalidArgument)
    return false;
  backend = nullptr;
  if (instance)
    new (instance) Status(outcome);
  return true;
}

Result<MemoryNeeds> layOutMachine(const Program &program,
                                  const Environment &environment,
                                  uint8_t *memory) {
  Carver carver(memory);
  carver.takeBytes(sizeof(Machine));
  Machine machine;
  machine.program = &program.getSchema();
  machine.weights = program.getWeights().data();
  machine.environment = environment;

  uint64_t scratchBytes = 0;
  PRECAST_RETURN_IF_ERROR(layOutKernels(machine, carver));
  PRECAST_RETURN_IF_ERROR(layOutDelegates(machine, carver, scratchBytes));
  layOutBindings(machine, carver);
  Maxima most = findMaxima(*machine.program);
  carver.take(machine.states, getSize(machine.program->states()));
  carver.take(machine.registers, most.registers);
  carver.take(machine.portOfTensor, most.tensors);
  carver.take(machine.callTensors, most.callTensors);
  carver.take(machine.callBuffers, most.callTensors);
  carver.take(machine.callScalars, most.callScalars);

  MemoryNeeds needs;
  needs.bookkeeping = carver.endRegion();
  needs.state = layOutState(machine, carver);

  uint32_t workers =
      environment.executor ? environment.executor->getWorkerCount() : 1;
  machine.scratch = carver.takeBytes(0);
  machine.scratchStride = 0;
  // The first worker's is in the arena.
  for (uint32_t worker = 1; worker < workers; ++worker) {
    carver.takeBytes(scratchBytes);
    machine.scratchStride = carver.endRegion();
    needs.scratch += machine.scratchStride;
  }

  machine.arena = carver.takeBytes(most.arenaBytes);
  needs.arena = carver.endRegion();

  if (carver.hasOverflowed())
    return Status(StatusCode::OutOfMemory,
                  "the program needs more memory than can be addressed");
  if (memory)
    new (memory) Machine(machine);
  return needs;
}

} // namespace precast::runtime
