// The rules return what is wrong, or null. Plain strings keep the verifier
// small, and the caller adds where the fault lies.

#include "runtime/core/Verifier.h"

#include "runtime/core/Program.h"
#include "runtime/core/SchemaViews.h"
#include "runtime/core/Sizes.h"
#include "runtime/schema/FileLayout.h"

namespace precast::runtime {
namespace {

using Fault = const char *;
using schema::Storage;

bool isPort(Storage storage) {
  return storage == Storage::Input || storage == Storage::Output;
}

class MethodVerifier {
public:
  MethodVerifier(const schema::Program &program, const schema::Method &method)
      : program(program), method(method), tensors(*method.tensors()),
        registerCount(method.register_count()) {}

  Status verify() const;

private:
  bool isRegister(uint32_t reg) const { return reg < registerCount; }
  bool isOptionalRegister(int32_t reg) const {
    return reg == -1 || isRegister(static_cast<uint32_t>(reg));
  }

  Fault checkSymbol(uint32_t index) const;
  Fault checkTensor(uint32_t index) const;
  Fault checkLocation(uint32_t index, const Tensor &described) const;
  Fault checkView(uint32_t index, const Tensor &described) const;
  Fault checkInput(uint32_t index) const;
  Fault checkOutput(uint32_t index) const;
  Fault checkPort(const schema::Port &port, Storage storage) const;
  Fault checkInstruction(uint32_t index) const;
  Fault checkCall(const schema::Call &call) const;

  const schema::Program &program;
  const schema::Method &method;
  const Tables<schema::Tensor> &tensors;
  uint32_t registerCount;
};

Fault MethodVerifier::checkSymbol(uint32_t index) const {
  const schema::Symbol &symbol = *method.symbols()->Get(index);
  if (!isRegister(symbol.reg()))
    return "its register does not exist";
  return symbol.min() > symbol.max() ? "its range is empty" : nullptr;
}

Fault checkQuantization(const schema::Tensor &tensor) {
  const schema::Quantization *encoding = tensor.quantization();
  if (!encoding)
    return nullptr;
  int64_t count = 1;
  if (encoding->axis() != -1) {
    auto axis = static_cast<uint32_t>(encoding->axis());
    if (axis >= tensor.extents()->size() ||
        tensor.extents()->Get(axis)->reg() != -1)
      return "it is not quantized along a constant axis";
    count = tensor.extents()->Get(axis)->bound();
  }
  if (encoding->scales()->size() != count ||
      encoding->zero_points()->size() != count)
    return "it has the wrong number of scales or zero points";
  return nullptr;
}

Fault MethodVerifier::checkTensor(uint32_t index) const {
  const schema::Tensor &tensor = *tensors[index];
  if (tensor.type() > schema::ElementType::MAX)
    return "its type is unknown";
  if (tensor.extents()->size() > kMaxRank)
    return "its rank is too great";
  for (const schema::Extent *extent : *tensor.extents())
    if (!isOptionalRegister(extent->reg()))
      return "an extent's register does not exist";
  if (Fault fault = checkQuantization(tensor))
    return fault;
  Tensor described = describeTensor(tensor);
  if (!getByteSize(described.type, described.getShape()))
    return "its size is negative or overflows";
  return checkLocation(index, described);
}

Fault checkPlacement(const schema::Tensor &tensor, const Tensor &described,
                     size_t alignment, uint64_t capacity) {
  if ((tensor.offset() & (alignment - 1)) != 0)
    return "its offset is misaligned";
  if (!fitsWithin(tensor.offset(), getByteSize(described), capacity))
    return "it overruns its storage";
  return nullptr;
}

uint32_t countPorts(const Tables<schema::Port> &ports, uint32_t tensor) {
  uint32_t count = 0;
  for (const schema::Port *port : ports)
    count +=
        port->kind() == schema::ValueKind::Tensor && port->index() == tensor;
  return count;
}

Fault MethodVerifier::checkLocation(uint32_t index,
                                    const Tensor &described) const {
  const schema::Tensor &tensor = *tensors[index];
  switch (tensor.storage()) {
  case Storage::Input:
  case Storage::Output: {
    bool isInput = tensor.storage() == Storage::Input;
    if (countPorts(isInput ? *method.inputs() : *method.outputs(), index) != 1)
      return "exactly one port must name it";
    return nullptr;
  }
  case Storage::Constant:
    return checkPlacement(tensor, described, schema::kTensorAlignment,
                          program.weights_bytes());
  case Storage::Arena:
    return checkPlacement(tensor, described, schema::kTensorAlignment,
                          method.arena_bytes());
  case Storage::State:
    if (tensor.base() >= getSize(program.states()))
      return "its state does not exist";
    return checkPlacement(tensor, described, getElementBytes(described.type),
                          program.states()->Get(tensor.base())->bytes());
  case Storage::View:
    return checkView(index, described);
  }
  return "its storage is unknown";
}

Fault MethodVerifier::checkView(uint32_t index, const Tensor &described) const {
  const schema::Tensor &view = *tensors[index];
  if (view.base() >= index || tensors[view.base()]->storage() == Storage::View)
    return "its base must be an earlier tensor that is not a view";
  const schema::Tensor &base = *tensors[view.base()];
  Tensor whole = describeTensor(base);
  // The caller's memory is aligned only for the port's own type.
  size_t alignment = getElementBytes(described.type);
  if (isPort(base.storage()) ? alignment > getElementBytes(whole.type)
                             : (base.offset() & (alignment - 1)) != 0)
    return "its base is not aligned for its type";
  return checkPlacement(view, described, alignment, getByteSize(whole));
}

Fault MethodVerifier::checkPort(const schema::Port &port,
                                Storage storage) const {
  if (port.kind() > schema::ValueKind::MAX)
    return "its kind is unknown";
  if (port.kind() != schema::ValueKind::Tensor)
    return isRegister(port.index()) ? nullptr : "its register does not exist";
  if (port.index() >= tensors.size() ||
      tensors[port.index()]->storage() != storage)
    return "its tensor is missing or has the wrong storage";
  return nullptr;
}

Fault MethodVerifier::checkInput(uint32_t index) const {
  return checkPort(*method.inputs()->Get(index), Storage::Input);
}

Fault MethodVerifier::checkOutput(uint32_t index) const {
  return checkPort(*method.outputs()->Get(index), Storage::Output);
}

bool areAllBelow(const flatbuffers::Vector<uint32_t> *indices, uint32_t limit) {
  for (uint32_t index : toSpan(indices))
    if (index >= limit)
      return false;
  return true;
}

Fault MethodVerifier::checkCall(const schema::Call &call) const {
  if (call.delegate() == -1 ? call.entry() >= getSize(program.kernels())
                            : static_cast<uint32_t>(call.delegate()) >=
                                  getSize(program.delegates()))
    return "its kernel or delegate does not exist";
  if (!areAllBelow(call.inputs(), tensors.size()) ||
      !areAllBelow(call.outputs(), tensors.size()))
    return "a tensor does not exist";
  if (!areAllBelow(call.reads(), registerCount) ||
      !areAllBelow(call.writes(), registerCount))
    return "a register does not exist";
  for (uint32_t index : toSpan(call.outputs())) {
    const schema::Tensor *tensor = tensors[index];
    if (tensor->storage() == Storage::View)
      tensor = tensors[tensor->base()];
    if (tensor->storage() == Storage::Input ||
        tensor->storage() == Storage::Constant)
      return "it writes to an input or a constant";
  }
  return nullptr;
}

Fault MethodVerifier::checkInstruction(uint32_t index) const {
  const schema::Instruction &instruction = *method.instructions()->Get(index);
  bool hasRegisters = false;
  if (const schema::Call *call = instruction.operation_as_Call())
    return checkCall(*call);
  if (const schema::Compute *compute = instruction.operation_as_Compute()) {
    if (compute->op() > schema::Operator::MAX)
      return "its operator is unknown";
    if (compute->op() == schema::Operator::IsAvailable &&
        uint64_t(compute->immediate()) >= getSize(program.delegates()))
      return "its delegate does not exist";
    hasRegisters = isRegister(compute->result()) &&
                   isRegister(compute->lhs()) && isRegister(compute->rhs());
  } else if (const schema::Check *check = instruction.operation_as_Check()) {
    hasRegisters = isRegister(check->condition());
  } else if (const schema::Branch *branch = instruction.operation_as_Branch()) {
    if (branch->target() > method.instructions()->size())
      return "its target does not exist";
    hasRegisters = isOptionalRegister(branch->condition());
  } else {
    return "its operation is unknown";
  }
  return hasRegisters ? nullptr : "a register does not exist";
}

Status MethodVerifier::verify() const {
  if (registerCount > kMaxRegisters)
    return Status(StatusCode::Unsupported,
                  "method \"{}\" has {} registers, and the limit is {}",
                  method.name()->c_str(), registerCount, kMaxRegisters);

  // In this order, because later rules rely on earlier ones.
  const struct {
    const char *name;
    uint32_t count;
    Fault (MethodVerifier::*check)(uint32_t) const;
  } parts[] = {
      {"symbol", getSize(method.symbols()), &MethodVerifier::checkSymbol},
      {"tensor", tensors.size(), &MethodVerifier::checkTensor},
      {"input", method.inputs()->size(), &MethodVerifier::checkInput},
      {"output", method.outputs()->size(), &MethodVerifier::checkOutput},
      {"instruction", method.instructions()->size(),
       &MethodVerifier::checkInstruction},
  };
  for (const auto &part : parts)
    for (uint32_t index = 0; index < part.count; ++index)
      if (Fault fault = (this->*part.check)(index))
        return Status(StatusCode::InvalidFile,
                      "the program is malformed: {} {} of method \"{}\": {}",
                      part.name, index, method.name()->c_str(), fault);
  return {};
}

} // namespace

Status verifyProgram(const schema::Program &program) {
  for (uint32_t index = 0; index < getSize(program.delegates()); ++index) {
    const schema::Delegate &delegate = *program.delegates()->Get(index);
    uint64_t offset = delegate.data_offset();
    if (!isAligned(toSpan(delegate.blob()).data(), kProgramAlignment) ||
        offset % schema::kTensorAlignment != 0 ||
        !fitsWithin(offset, delegate.data_bytes(), program.weights_bytes()))
      return Status(StatusCode::InvalidFile,
                    "the program is malformed: delegate {} is misaligned, or "
                    "its data is not within the weights",
                    index);
  }
  for (const schema::Method *method : *program.methods())
    PRECAST_RETURN_IF_ERROR(MethodVerifier(program, *method).verify());
  return {};
}

} // namespace precast::runtime
