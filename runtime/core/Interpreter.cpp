#include "runtime/core/Interpreter.h"

#include "runtime/core/Operators.h"
#include "runtime/core/Sizes.h"

#include <algorithm>

namespace precast::runtime {

using schema::Storage;

/// Counts through the inputs, then the outputs, as the bindings do.
const schema::Port &Interpreter::getPort(uint32_t index) const {
  uint32_t inputCount = method.inputs()->size();
  return *(index < inputCount ? method.inputs()->Get(index)
                              : method.outputs()->Get(index - inputCount));
}

Status Interpreter::locateError(const Status &error, uint32_t position) const {
  const flatbuffers::String *source =
      method.instructions()->Get(position)->source();
  if (getSize(source) != 0)
    return error.withContext("node \"{}\"", source->c_str());
  return error.withContext("instruction {} of method \"{}\"", position,
                           method.name()->c_str());
}

/// The first pass sets every register that an input gives, and the second finds
/// the inputs that a later one contradicted.
Status Interpreter::setInputRegisters(bool onlyCompare) {
  for (uint32_t index = 0; index < method.inputs()->size(); ++index) {
    const schema::Port &port = getPort(index);
    bool isTensor = port.kind() == schema::ValueKind::Tensor;
    const auto *extents =
        isTensor ? method.tensors()->Get(port.index())->extents() : nullptr;
    for (uint32_t axis = 0; axis < (isTensor ? extents->size() : 1); ++axis) {
      int32_t reg = isTensor ? extents->Get(axis)->reg() : port.index();
      int64_t value =
          isTensor ? bindings[index].extents[axis] : bindings[index].scalar;
      if (reg < 0)
        continue;
      if (onlyCompare && machine.registers[reg] != value)
        return Status(StatusCode::InvalidArgument,
                      "the inputs disagree on a shared extent: \"{}\" makes it "
                      "{}, and a later input {}",
                      port.name()->c_str(), value, machine.registers[reg]);
      machine.registers[reg] = value;
    }
  }
  return {};
}

Status Interpreter::enter() {
  uint32_t inputCount = method.inputs()->size();
  uint32_t portCount = inputCount + method.outputs()->size();
  for (uint32_t index = inputCount; index < portCount; ++index)
    bindings[index].hasResult = false;
  for (uint32_t index = 0; index < portCount; ++index) {
    const schema::Port &port = getPort(index);
    bool isTensor = port.kind() == schema::ValueKind::Tensor;
    if (!isTensor && port.fixed().has_value())
      bindings[index].scalar = *port.fixed();
    else if (!bindings[index].isBound && (isTensor || index < inputCount))
      return Status(StatusCode::InvalidArgument, "{} \"{}\" is not bound",
                    index < inputCount ? "input" : "output",
                    port.name()->c_str());
    if (isTensor)
      machine.portOfTensor[port.index()] = index;
  }
  std::fill_n(machine.registers, method.register_count(), 0);
  (void)setInputRegisters(/*onlyCompare=*/false);
  return setInputRegisters(/*onlyCompare=*/true);
}

Status Interpreter::leave() {
  uint32_t inputCount = method.inputs()->size();
  uint32_t portCount = inputCount + method.outputs()->size();
  for (uint32_t index = inputCount; index < portCount; ++index) {
    const schema::Port &port = getPort(index);
    if (port.kind() == schema::ValueKind::Tensor) {
      Tensor tensor;
      PRECAST_RETURN_IF_ERROR(resolve(port.index(), {}, tensor));
      std::copy_n(tensor.extents, kMaxRank, bindings[index].extents);
    } else {
      bindings[index].scalar = machine.registers[port.index()];
    }
    bindings[index].hasResult = true;
  }
  return {};
}

/// Gives a tensor its present extents and its address. An extent in one of the
/// `pending` registers is yet to be written, and so stands at its bound.
Status Interpreter::resolve(uint32_t index, Span<const uint32_t> pending,
                            Tensor &tensor) {
  const schema::Tensor &declared = *method.tensors()->Get(index);
  tensor = describeTensor(declared);
  for (uint32_t axis = 0; axis < tensor.rank; ++axis) {
    int32_t reg = declared.extents()->Get(axis)->reg();
    if (reg < 0 || std::count(pending.begin(), pending.end(), uint32_t(reg)))
      continue;
    int64_t extent = machine.registers[reg];
    if (extent < 0 || extent > tensor.extents[axis])
      return Status(StatusCode::RunFailed,
                    "an extent of {} is outside its bounds, 0 to {}", extent,
                    tensor.extents[axis]);
    tensor.extents[axis] = extent;
  }
  return locate(index, tensor);
}

Status Interpreter::locate(uint32_t index, Tensor &tensor) {
  const schema::Tensor *declared = method.tensors()->Get(index);
  uint64_t offset = 0;
  if (declared->storage() == Storage::View) {
    offset = declared->offset();
    index = declared->base();
    declared = method.tensors()->Get(index);
  }

  uint8_t *start = machine.arena;
  if (declared->storage() == Storage::Constant) {
    // The verifier has seen that no call writes to it.
    start = const_cast<uint8_t *>(machine.weights);
  } else if (declared->storage() == Storage::State) {
    start = machine.states[declared->base()];
  } else if (declared->storage() != Storage::Arena) {
    // The verifier checked against the bounds, but the caller's buffer may be
    // smaller, and the program is free to change the registers.
    uint32_t port = machine.portOfTensor[index];
    size_t bytes = getByteSize(tensor);
    if (!fitsWithin(offset, bytes, bindings[port].bytes))
      return Status(
          StatusCode::RunFailed, "\"{}\" needs {} bytes, but its buffer has {}",
          getPort(port).name()->c_str(), offset + bytes, bindings[port].bytes);
    tensor.data = bindings[port].data + offset;
    return {};
  }
  tensor.data = start + declared->offset() + offset;
  return {};
}

KernelCall Interpreter::getKernelCall(const schema::Call &call) const {
  KernelCall result;
  result.inputs = {machine.callTensors, getSize(call.inputs())};
  result.outputs = {result.inputs.end(), getSize(call.outputs())};
  result.ints = toSpan(call.ints());
  result.floats = toSpan(call.floats());
  result.reads = {machine.callScalars, getSize(call.reads())};
  result.writes = {machine.callScalars + result.reads.size(),
                   getSize(call.writes())};
  return result;
}

/// Whether a kernel's `check` gives the same answer on every run.
bool Interpreter::isStatic(const schema::Call &call) const {
  for (const auto *indices : {call.inputs(), call.outputs()})
    for (uint32_t index : toSpan(indices))
      for (const schema::Extent *extent :
           *method.tensors()->Get(index)->extents())
        if (extent->reg() >= 0)
          return false;
  return getSize(call.reads()) == 0;
}

static Status blame(const Kernel &kernel, const Status &status) {
  return status.ok() ? Status() : status.withContext("{}", kernel.name);
}

Status Interpreter::checkCall(const schema::Call &call) {
  if (call.delegate() >= 0) {
    if (call.entry() >= machine.delegates[call.delegate()].entryCount)
      return Status(StatusCode::InvalidFile,
                    "its delegate has no entry point {}", call.entry());
    return {};
  }
  if (!isStatic(call))
    return {};
  Tensor *tensor = machine.callTensors;
  for (const auto *indices : {call.inputs(), call.outputs()})
    for (uint32_t index : toSpan(indices))
      *tensor++ = describeTensor(*method.tensors()->Get(index));
  const Kernel &kernel = *machine.kernels[call.entry()];
  return blame(kernel, kernel.check(getKernelCall(call)));
}

Status Interpreter::checkCalls() {
  const Tables<schema::Instruction> &instructions = *method.instructions();
  for (uint32_t position = 0; position < instructions.size(); ++position)
    if (const schema::Call *call = instructions[position]->operation_as_Call())
      if (Status status = checkCall(*call); !status.ok())
        return locateError(status, position);
  return {};
}

Status Interpreter::dispatch(const schema::Call &call) {
  KernelCall arguments = getKernelCall(call);
  if (call.delegate() < 0) {
    const Kernel &kernel = *machine.kernels[call.entry()];
    if (!isStatic(call))
      if (Status status = kernel.check(arguments); !status.ok())
        return blame(kernel, status);
    return blame(kernel, kernel.run(arguments));
  }

  size_t tensorCount = arguments.inputs.size() + arguments.outputs.size();
  for (size_t index = 0; index < tensorCount; ++index)
    machine.callBuffers[index] = machine.callTensors[index].data;
  DelegateCall delegated;
  delegated.entry = call.entry();
  delegated.inputs = arguments.inputs;
  delegated.outputs = arguments.outputs;
  delegated.buffers = {machine.callBuffers, tensorCount};
  delegated.scalars = {machine.callScalars,
                       arguments.reads.size() + arguments.writes.size()};
  delegated.readCount = arguments.reads.size();
  delegated.executor = machine.environment.executor;
  delegated.scratch = machine.scratch;
  delegated.scratchStride = machine.scratchStride;
  const LoadedDelegate &delegate = machine.delegates[call.delegate()];
  if (!delegate.backend)
    return Status(StatusCode::RunFailed, "its delegate is not loaded: {}",
                  static_cast<const Status *>(delegate.instance)->message());
  return delegate.backend->execute(delegate.instance, delegated);
}

Status Interpreter::execute(const schema::Call &call) {
  Span<const uint32_t> writes = toSpan(call.writes());
  Tensor *tensor = machine.callTensors;
  Span<const uint32_t> pending;
  for (const auto *indices : {call.inputs(), call.outputs()}) {
    for (uint32_t index : toSpan(indices))
      PRECAST_RETURN_IF_ERROR(resolve(index, pending, *tensor++));
    pending = writes;
  }
  int64_t *scalar = machine.callScalars;
  for (uint32_t reg : toSpan(call.reads()))
    *scalar++ = machine.registers[reg];
  for (size_t index = 0; index < writes.size(); ++index)
    scalar[index] = machine.registers[writes[index]];

  PRECAST_RETURN_IF_ERROR(dispatch(call));
  for (uint32_t reg : writes)
    machine.registers[reg] = *scalar++;
  return {};
}

Status Interpreter::execute(const schema::Instruction &instruction,
                            uint32_t &next) {
  if (const schema::Call *call = instruction.operation_as_Call())
    return execute(*call);
  if (const schema::Compute *arithmetic = instruction.operation_as_Compute())
    return compute(*arithmetic, machine);
  if (const schema::Check *check = instruction.operation_as_Check()) {
    if (machine.registers[check->condition()] == 0)
      return Status(StatusCode::RunFailed, "{}", check->message()->c_str());
  } else if (const schema::Branch *branch = instruction.operation_as_Branch()) {
    if (branch->condition() < 0 || machine.registers[branch->condition()] != 0)
      next = branch->target();
  }
  return {};
}

Status Interpreter::run(Observer *observer) {
  PRECAST_RETURN_IF_ERROR(enter());
  const Tables<schema::Instruction> &instructions = *method.instructions();
  uint64_t trips = 0;
  for (uint32_t position = 0; position < instructions.size();) {
    if (observer)
      observer->enterInstruction(position);
    uint32_t next = position + 1;
    if (Status status = execute(*instructions[position], next); !status.ok())
      return locateError(status, position);
    if (next <= position && trips++ == machine.environment.maxLoopTrips)
      return Status(StatusCode::RunFailed,
                    "the run passed the limit of {} loop trips",
                    machine.environment.maxLoopTrips);
    position = next;
  }
  return leave();
}

} // namespace precast::runtime
