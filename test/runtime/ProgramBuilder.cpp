#include "test/runtime/ProgramBuilder.h"

#include <xxhash.h>

namespace precast::test {

uint32_t ProgramBuilder::addTensor(const TensorSpec &spec) {
  std::vector<schema::Extent> extents;
  extents.reserve(spec.shape.size());
  for (size_t axis = 0; axis < spec.shape.size(); ++axis)
    extents.emplace_back(spec.shape[axis], axis < spec.registers.size()
                                               ? spec.registers[axis]
                                               : -1);
  flatbuffers::Offset<schema::Quantization> encoding;
  std::vector<float> scales = {spec.scale};
  std::vector<int32_t> zeroPoints = {0};
  if (spec.scale != 0)
    encoding = schema::CreateQuantizationDirect(builder, &scales, &zeroPoints);
  tensors.push_back(schema::CreateTensorDirect(
      builder, static_cast<schema::ElementType>(spec.type), &extents, encoding,
      spec.storage, spec.offset, spec.base));
  return tensors.size() - 1;
}

uint64_t ProgramBuilder::appendToWeights(const Bytes &bytes) {
  uint64_t offset = sizeof(schema::WeightsHeader) + constants.size();
  constants.insert(constants.end(), bytes.begin(), bytes.end());
  constants.resize(
      *runtime::checkedAlignUp(constants.size(), schema::kTensorAlignment));
  return offset;
}

uint32_t ProgramBuilder::addConstant(const TestTensor &value) {
  uint64_t offset = appendToWeights(value.bytes);
  return addTensor({Storage::Constant,
                    value.shape,
                    value.type,
                    offset,
                    0,
                    {},
                    value.scales.empty() ? 0 : value.scales[0]});
}

uint32_t ProgramBuilder::addPort(const char *name, const TensorSpec &spec) {
  uint32_t index = addTensor(spec);
  addPort(name, spec.storage, schema::ValueKind::Tensor, index);
  return index;
}

void ProgramBuilder::addPort(const char *name, Storage side,
                             schema::ValueKind kind, uint32_t index) {
  (side == Storage::Input ? inputs : outputs)
      .push_back(schema::CreatePortDirect(builder, name, kind, index));
}

void ProgramBuilder::addSymbol(const char *name, uint32_t reg, int64_t min,
                               int64_t max) {
  symbols.push_back(schema::CreateSymbolDirect(builder, name, reg, min, max));
}

void ProgramBuilder::addState(uint64_t bytes) {
  states.push_back(schema::CreateStateDirect(builder, "state", bytes));
}

void ProgramBuilder::addDelegate(const char *backend, const Bytes &blob,
                                 const Bytes &data, bool isOptional) {
  auto name = builder.CreateString(backend);
  builder.ForceVectorAlignment(blob.size(), 1, 16);
  delegates.push_back(schema::CreateDelegate(
      builder, name, builder.CreateVector(blob),
      (data.empty() ? 0 : appendToWeights(data)) + dataSkew, data.size(),
      isOptional));
}

template <typename T>
void ProgramBuilder::addInstruction(flatbuffers::Offset<T> operation) {
  instructions.push_back(schema::CreateInstruction(
      builder, schema::OperationTraits<T>::enum_value, operation.Union()));
}

void ProgramBuilder::call(const char *kernel, const CallSpec &spec) {
  kernels.push_back(builder.CreateString(kernel));
  callDelegate(-1, kernels.size() - 1, spec);
}

void ProgramBuilder::callDelegate(int32_t delegate, uint32_t entry,
                                  const CallSpec &spec) {
  addInstruction(schema::CreateCallDirect(
      builder, delegate, entry, &spec.inputs, &spec.outputs, &spec.reads,
      &spec.writes, &spec.ints, &spec.floats));
}

void ProgramBuilder::compute(Operator op, uint32_t result, uint32_t lhs,
                             uint32_t rhs) {
  addInstruction(schema::CreateCompute(builder, op, result, lhs, rhs));
}

void ProgramBuilder::constant(uint32_t result, int64_t value) {
  addInstruction(
      schema::CreateCompute(builder, Operator::Constant, result, 0, 0, value));
}

void ProgramBuilder::isAvailable(uint32_t result, int64_t delegate) {
  addInstruction(schema::CreateCompute(builder, Operator::IsAvailable, result,
                                       0, 0, delegate));
}

void ProgramBuilder::check(uint32_t condition, const char *message) {
  addInstruction(schema::CreateCheckDirect(builder, condition, message));
}

void ProgramBuilder::branch(int32_t condition, uint32_t target) {
  addInstruction(schema::CreateBranch(builder, condition, target));
}

void ProgramBuilder::endMethod(const char *name) {
  methods.push_back(schema::CreateMethodDirect(
      builder, name, &inputs, &outputs, &tensors, registerCount, &symbols,
      &instructions, arenaBytes));
  inputs.clear();
  outputs.clear();
  tensors.clear();
  symbols.clear();
  instructions.clear();
}

ProgramFiles ProgramBuilder::finish() {
  if (methods.empty())
    endMethod("forward");
  schema::WeightsHeader header = {};
  std::memcpy(header.magic, schema::kWeightsMagic, sizeof(header.magic));
  header.version = version;
  header.bytes = sizeof(header) + constants.size();
  header.hash = XXH64(constants.data(), constants.size(), 0);
  schema::FinishProgramBuffer(
      builder, schema::CreateProgramDirect(builder, version, &methods, &states,
                                           &delegates, &kernels, header.bytes,
                                           header.hash, isLinked));

  ProgramFiles files;
  files.weights.resize(sizeof(header));
  std::memcpy(files.weights.data(), &header, sizeof(header));
  files.weights.insert(files.weights.end(), constants.begin(), constants.end());
  files.program.assign(builder.GetBufferPointer(),
                       builder.GetBufferPointer() + builder.GetSize());
  files.program.resize(files.program.size() + sizeof(schema::ProgramTrailer));
  repairChecksum(files.program);
  return files;
}

void repairChecksum(Bytes &program) {
  size_t size = program.size() - sizeof(schema::ProgramTrailer);
  schema::ProgramTrailer trailer = {size, XXH64(program.data(), size, 0)};
  std::memcpy(program.data() + size, &trailer, sizeof(trailer));
}

ProgramFiles buildSquareProgram() {
  ProgramBuilder b;
  uint32_t x = b.addPort("x", {Storage::Input, {2, 3}});
  uint32_t square = b.addTensor({Storage::Arena, {2, 3}});
  uint32_t bias = b.addConstant(f32({2, 3}, {1, 2, 3, 1, 2, 3}));
  b.call("mul", {{x, x}, {square}});
  b.call("add", {{square, bias}, {b.addPort("y", {Storage::Output, {2, 3}})}});
  return b.finish();
}

} // namespace precast::test
