#include "runtime/core/Session.h"

#include "runtime/core/Interpreter.h"
#include "runtime/core/Sizes.h"

#include <algorithm>
#include <cstring>

namespace precast::runtime {
namespace {

template <typename... Arguments>
Status invalid(const char *format, const Arguments &...arguments) {
  return Status(StatusCode::InvalidArgument, format, arguments...);
}

/// Null if the method is of another program.
Binding *findBindings(const Machine &machine, const Method &method) {
  const Tables<schema::Method> &methods = *machine.program->methods();
  for (uint32_t index = 0; index < methods.size(); ++index)
    if (methods[index] == &method.getSchema())
      return machine.bindings[index];
  return nullptr;
}

Result<Binding *> findBinding(const Machine &machine, const Method &method,
                              size_t index, bool isOutput) {
  Binding *bindings = findBindings(machine, method);
  size_t count = isOutput ? method.getOutputCount() : method.getInputCount();
  if (!bindings || index >= count)
    return invalid("this session has no {} {} of method \"{}\"",
                   isOutput ? "output" : "input", index, method.getName());
  return bindings + index + (isOutput ? method.getInputCount() : 0);
}

void appendRange(Status &error, const Range &range) {
  if (!range.symbol.empty())
    error.append("{}=", range.symbol);
  error.append(range.min == range.max ? "{}" : "{}..{}", range.min, range.max);
}

Status checkShape(const PortInfo &port, const Tensor &tensor) {
  bool matches = tensor.rank == port.tensor.rank;
  for (uint32_t axis = 0; matches && axis < tensor.rank; ++axis)
    matches = port.extents[axis].contains(tensor.extents[axis]);
  if (matches)
    return {};
  Status error = invalid("input \"{}\" must have shape [", port.name);
  for (uint32_t axis = 0; axis < port.tensor.rank; ++axis) {
    error.append(axis == 0 ? "" : ", ");
    appendRange(error, port.extents[axis]);
  }
  error.append("], found {}",
               Span<const int64_t>(tensor.extents,
                                   std::min<size_t>(tensor.rank, kMaxRank)));
  return error;
}

Status bindBuffer(const PortInfo &port, void *data, size_t bytes,
                  Binding &binding) {
  size_t alignment = getElementBytes(port.tensor.type);
  if ((!data && bytes != 0) || !isAligned(data, alignment))
    return invalid("\"{}\" needs a buffer that is aligned to {} bytes",
                   port.name, alignment);
  binding.data = static_cast<uint8_t *>(data);
  binding.bytes = bytes;
  binding.isBound = true;
  return {};
}

Status bindTensor(const PortInfo &port, const Tensor &tensor,
                  Binding &binding) {
  if (tensor.type != port.tensor.type)
    return invalid("input \"{}\" must be {}, found {}", port.name,
                   getInfo(port.tensor.type).name, getInfo(tensor.type).name);
  PRECAST_RETURN_IF_ERROR(checkShape(port, tensor));
  std::copy_n(tensor.extents, kMaxRank, binding.extents);
  return bindBuffer(port, tensor.data, getByteSize(tensor), binding);
}

Status bindScalar(const PortInfo &port, const Value &value, Binding &binding) {
  binding.scalar = value.integer;
  if (port.kind == ValueKind::Float) {
    std::memcpy(&binding.scalar, &value.real, sizeof(binding.scalar));
    if (port.isFixed && binding.scalar != port.values.min)
      return invalid(
          "input \"{}\" must be the float that the model was exported with",
          port.name);
  } else if (!port.values.contains(value.integer)) {
    Status error = invalid("input \"{}\" must be ", port.name);
    appendRange(error, port.values);
    error.append(port.isFixed ? ", as when the model was exported, found {}"
                              : ", found {}",
                 value.integer);
    return error;
  }
  binding.isBound = true;
  return {};
}

} // namespace

Result<MemoryNeeds> Session::getMemoryNeeds(const Program &program,
                                            const Environment &environment) {
  return layOutMachine(program, environment, nullptr);
}

Result<Session> Session::create(const Program &program,
                                const Environment &environment,
                                Span<uint8_t> memory) {
  Result<MemoryNeeds> needs = getMemoryNeeds(program, environment);
  if (!needs.ok())
    return needs.status();
  if (memory.size() < needs->getTotal())
    return Status(StatusCode::OutOfMemory,
                  "the session needs {} bytes of memory, but was given {}",
                  needs->getTotal(), memory.size());
  if (!isAligned(memory.data(), kMemoryAlignment))
    return invalid("the session's memory must be aligned to {} bytes",
                   kMemoryAlignment);
  std::memset(memory.data(), 0, needs->bookkeeping + needs->state);
  // It succeeded when it only measured.
  (void)layOutMachine(program, environment, memory.data());

  // From here on the destructor undoes whatever has been done.
  Machine &machine = *reinterpret_cast<Machine *>(memory.data());
  Session session(machine);
  for (const schema::Method *method : *machine.program->methods())
    PRECAST_RETURN_IF_ERROR(
        Interpreter(machine, *method, nullptr).checkCalls());
  const Tables<schema::Delegate> *delegates = machine.program->delegates();
  for (uint32_t index = 0; index < getSize(delegates); ++index) {
    LoadedDelegate &loaded = machine.delegates[index];
    if (!loaded.backend)
      continue;
    const schema::Delegate &delegate = *delegates->Get(index);
    Status status =
        loaded.backend->init({toSpan(delegate.blob()),
                              program.getWeights().slice(delegate.data_offset(),
                                                         delegate.data_bytes()),
                              machine.program->is_linked()},
                             loaded.instance);
    if (!loaded.survives(delegate, status))
      return status;
    loaded.isInitialized = status.ok();
  }
  return session;
}

Session::~Session() {
  if (!machine)
    return;
  for (const LoadedDelegate &loaded : Span<LoadedDelegate>(
           machine->delegates, getSize(machine->program->delegates())))
    if (loaded.isInitialized)
      loaded.backend->destroy(loaded.instance);
}

Status Session::bindInput(const Method &method, size_t index,
                          const Value &value) {
  Result<Binding *> binding = findBinding(*machine, method, index, false);
  if (!binding.ok())
    return binding.status();
  // A refused value must not leave the previous one to be run by mistake.
  **binding = {};
  PortInfo port = method.getInput(index);
  if (value.kind != port.kind)
    return invalid("input \"{}\" must be {}, found {}", port.name,
                   describe(port.kind), describe(value.kind));
  if (port.kind == ValueKind::Tensor)
    return bindTensor(port, value.tensor, **binding);
  return bindScalar(port, value, **binding);
}

Status Session::bindOutput(const Method &method, size_t index,
                           Span<uint8_t> buffer) {
  Result<Binding *> binding = findBinding(*machine, method, index, true);
  if (!binding.ok())
    return binding.status();
  **binding = {};
  PortInfo port = method.getOutput(index);
  if (port.kind != ValueKind::Tensor)
    return invalid("output \"{}\" is {}, and takes no buffer", port.name,
                   describe(port.kind));
  Tensor smallest = port.tensor;
  for (uint32_t axis = 0; axis < smallest.rank; ++axis)
    if (port.extents[axis].min != smallest.extents[axis])
      smallest.extents[axis] = 0;
  if (buffer.size() < getByteSize(smallest))
    return invalid("output \"{}\" needs {} bytes, but its buffer has {}",
                   port.name, port.bytes, buffer.size());
  return bindBuffer(port, buffer.data(), buffer.size(), **binding);
}

Status Session::run(const Method &method, Observer *observer) {
  Binding *bindings = findBindings(*machine, method);
  if (!bindings)
    return invalid("method \"{}\" is of another program", method.getName());
  return Interpreter(*machine, method.getSchema(), bindings).run(observer);
}

Result<Value> Session::getOutput(const Method &method, size_t index) const {
  Result<Binding *> found = findBinding(*machine, method, index, true);
  if (!found.ok())
    return found.status();
  const Binding &binding = **found;
  PortInfo port = method.getOutput(index);
  if (!binding.hasResult)
    return invalid("no run has given output \"{}\"", port.name);

  if (port.kind != ValueKind::Tensor)
    return Value::fromRegister(port.kind, binding.scalar);
  Value value(port.tensor);
  value.tensor.data = binding.data;
  std::copy_n(binding.extents, kMaxRank, value.tensor.extents);
  return value;
}

Result<Tensor> Session::getTensor(const Method &method, uint32_t index) const {
  Binding *bindings = findBindings(*machine, method);
  if (!bindings || index >= method.getSchema().tensors()->size())
    return invalid("this session has no tensor {} of method \"{}\"", index,
                   method.getName());
  Tensor tensor;
  PRECAST_RETURN_IF_ERROR(Interpreter(*machine, method.getSchema(), bindings)
                              .resolve(index, {}, tensor));
  return tensor;
}

size_t Session::getDelegateCount() const {
  return getSize(machine->program->delegates());
}

DelegateInfo Session::getDelegate(size_t index) const {
  const LoadedDelegate &loaded = machine->delegates[index];
  const schema::Delegate &delegate = *machine->program->delegates()->Get(index);
  DelegateInfo info;
  info.backend = toView(delegate.backend());
  info.isOptional = delegate.is_optional();
  info.isLoaded = loaded.isInitialized;
  if (!info.isLoaded)
    info.reason = static_cast<const Status *>(loaded.instance)->message();
  return info;
}

void Session::resetState() {
  std::memset(machine->allState.data(), 0, machine->allState.size());
}

} // namespace precast::runtime
