#include "runtime/backends/qnn/sim/Lowering.h"

#include "runtime/backends/qnn/sim/HelperKernels.h"

namespace precast::runtime::qnn {

using namespace kernels;

static Operand makeConstant(ElementType type, const Ints &shape,
                            const void *data) {
  Operand operand;
  operand.type = type;
  for (int64_t extent : shape)
    operand.extents[operand.rank++] = extent;
  operand.data = const_cast<void *>(data);
  return operand;
}

static Ints getOnes(size_t rank) {
  Ints ones;
  while (ones.size() < std::clamp<size_t>(rank, 1, kMaxRank))
    ones.add(1);
  return ones;
}

static bool isValidShape(ElementType type, const Ints &shape) {
  return shape.size() != 0 && shape.size() <= kMaxRank &&
         runtime::getByteSize(type, shape).value_or(0) != 0;
}

bool Operand::isNarrow() const {
  return isQuantized() && quantization.axis == -1 && isNarrowInteger(type);
}

bool Lowering::check(const Status &outcome) {
  if (status.ok() && !outcome.ok())
    status = outcome;
  return status.ok();
}

Operand Lowering::getDeclared(uint32_t id) const {
  return {tensors[id].getView(), {Place::Declared, id}};
}

Operand Lowering::takeInput(size_t index) {
  uint32_t id = node.inputs()->Get(index);
  Operand input = getDeclared(id);
  // A node may write the AppReadWrite tensor that it reads.
  if (std::count(node.outputs()->begin(), node.outputs()->end(), id) != 0)
    input =
        emit(kCopy, {input},
             makeTemporary(input.type, input.getShape(), input.quantization));

  const Encoding &encoding = tensors[id].getDescription().encoding;
  if (encoding.hasBits())
    input = keepLowBits(input, encoding.bits);
  if (encoding.kind == EncodingKind::BlockwiseExpansion)
    return expandMultipliers(input, encoding);
  if (encoding.kind == EncodingKind::Block)
    return dequantizeBlocks(input, tensors[id]);
  return input;
}

bool Lowering::hasBlocks(size_t index) const {
  return tensors[node.inputs()->Get(index)].getDescription().encoding.kind ==
         EncodingKind::Block;
}

Operand Lowering::getOutput(size_t index) {
  uint32_t id = node.outputs()->Get(index);
  const Encoding &encoding = tensors[id].getDescription().encoding;
  if (encoding.kind != EncodingKind::NONE &&
      encoding.kind != EncodingKind::ScaleOffset)
    check(invalid(
        "its output \"{}\" must have one scale and offset, and no bit width",
        tensors[id].getName()));
  return getDeclared(id);
}

Operand unpack(Lowering &lowering, const Operand &operand) {
  if (isWholeByte(operand.type))
    return operand;
  ElementType type =
      operand.type == ElementType::I4 ? ElementType::I8 : ElementType::U8;
  Operand stored = operand;
  stored.quantization = {};
  Operand wide = lowering.emit(
      kCast, {stored}, lowering.makeTemporary(type, operand.getShape()));
  wide.quantization = operand.quantization;
  return wide;
}

Operand Lowering::keepLowBits(Operand stored, uint8_t bits) {
  stored = unpack(*this, stored);
  return emit(
      kKeepLowBits, {stored},
      makeTemporary(stored.type, stored.getShape(), stored.quantization),
      {bits});
}

/// The products fit 16 bits, so the sums that use them stay exact.
Operand Lowering::expandMultipliers(const Operand &stored,
                                    const Encoding &encoding) {
  Operand bytes = stored;
  bytes.quantization = {};
  bytes =
      emit(kCast, {bytes}, makeTemporary(ElementType::I8, stored.getShape()));
  Operand multipliers =
      makeConstant(ElementType::U8,
                   {int64_t(encoding.scales.size()), encoding.blocksPerChannel},
                   encoding.multipliers.data());
  return emit(
      kExpandBlocks, {bytes, multipliers},
      makeTemporary(ElementType::I16, stored.getShape(), stored.quantization),
      {encoding.axis});
}

Operand Lowering::dequantizeBlocks(const Operand &stored,
                                   const GraphTensor &tensor) {
  const Encoding &encoding = tensor.getDescription().encoding;
  Ints block, grid;
  for (size_t axis = 0; axis < stored.rank; ++axis) {
    block.add(encoding.block[axis]);
    grid.add((stored.extents[axis] - 1) / block[axis] + 1);
  }
  Operand scales = makeConstant(ElementType::F32, grid, encoding.scales.data());
  Operand zeroPoints = emit(
      kCast,
      {makeConstant(ElementType::I32, grid, tensor.getZeroPoints().data())},
      makeTemporary(ElementType::F32, grid));
  return emit(kDequantizeBlocks, {stored, scales, zeroPoints},
              makeTemporary(ElementType::F32, stored.getShape()), block);
}

Operand Lowering::makeTemporary(ElementType type, const Ints &shape,
                                const Quantization &quantization) {
  constexpr uint64_t kAlignment = 64;
  uint64_t offset = *checkedAlignUp(scratchBytes, kAlignment);
  if (!isValidShape(type, shape) ||
      !fitsWithin(offset, *runtime::getByteSize(type, shape), PTRDIFF_MAX)) {
    check(invalid("it would need an intermediate of shape {}", shape));
    return makeConstant(type, getOnes(shape.size()), nullptr);
  }
  Operand operand = makeConstant(type, shape, nullptr);
  operand.quantization = quantization;
  operand.place = {Place::Scratch, offset};
  scratchBytes = offset + getByteSize(operand);
  plan.requireScratch(scratchBytes);
  return operand;
}

Operand Lowering::reshape(Operand operand, const Ints &shape) {
  bool fits = isValidShape(operand.type, shape) &&
              getElementCount(shape) == getElementCount(operand);
  if (!fits)
    check(invalid("cannot take shape {} as {}", operand.getShape(), shape));
  Ints taken = fits ? shape : getOnes(shape.size());
  operand.rank = taken.size();
  std::copy(taken.begin(), taken.end(), operand.extents);
  return operand;
}

void Lowering::addStep(const Kernel &kernel, Span<const Operand> inputs,
                       const Operand *output, const Ints &ints, Floats floats) {
  for (const Operand &input : inputs)
    if (status.ok())
      check(plan.addOperand(input, input.place));
  if (output && status.ok())
    check(plan.addOperand(*output, output->place));
  if (status.ok())
    check(plan.addStep(toView(node.name()), kernel, output != nullptr, ints,
                       {floats.begin(), floats.size()}));
}

Operand Lowering::emit(const Kernel &kernel, Span<const Operand> inputs,
                       const Operand &output, const Ints &ints, Floats floats) {
  addStep(kernel, inputs, &output, ints, floats);
  return output;
}

Operand Lowering::emit(const Kernel &kernel, Operands inputs,
                       const Operand &output, const Ints &ints, Floats floats) {
  return emit(kernel, Span(inputs.begin(), inputs.size()), output, ints,
              floats);
}

void Lowering::emitCheck(const Kernel &kernel, const Operand &input,
                         const Ints &ints) {
  addStep(kernel, {&input, 1}, nullptr, ints, {});
}

Operand Lowering::compute(const Kernel &kernel, Operands inputs,
                          const Ints &ints) {
  const Operand &last = *(inputs.end() - 1);
  Ints shape = last.getShape();
  for (const Operand &input : inputs)
    for (size_t axis = 0; axis < std::min(input.rank, last.rank); ++axis)
      shape[axis] = std::max(shape[axis], input.extents[axis]);
  return emit(kernel, inputs, makeTemporary(last.type, shape), ints);
}

Operand Lowering::compute(MathFunction function, const Operand &input) {
  return compute(kMath, {input}, {static_cast<int64_t>(function)});
}

Operand Lowering::makeReal(float value, const Operand &like) {
  return emit(kFill, Operands(), makeTemporary(like.type, getOnes(like.rank)),
              {}, {value});
}

Operand Lowering::makeInteger(int64_t value, const Operand &like) {
  return emit(kFill, Operands(), makeTemporary(like.type, getOnes(like.rank)),
              {value});
}

Operand Lowering::toPlain(const Operand &operand) {
  if (operand.isPlain())
    return operand;
  return emit(operand.isQuantized() ? kDequantize : kCast, {operand},
              makeTemporary(ElementType::F32, operand.getShape()));
}

void Lowering::store(const Operand &plain, const Operand &output) {
  check(checkShape("output", output, plain.getShape()));
  if (output.isPlain()) {
    emit(kCopy, {plain}, output);
    return;
  }
  check(checkType("input of a real output", plain, ElementType::F32));
  emit(output.isQuantized() ? kQuantize : kCast, {plain}, output);
}

Operand Lowering::encodeLike(const Operand &operand, const Operand &like) {
  if (operand.isQuantized() == like.isQuantized() &&
      operand.quantization.axis == -1 && checkSameEncoding(operand, like).ok())
    return operand;
  Operand encoded =
      makeTemporary(like.type, operand.getShape(), like.quantization);
  store(toPlain(operand), encoded);
  return encoded;
}

void Lowering::emitOnAny(const Kernel &kernel, Operands inputs,
                         const Operand &output, const Ints &ints,
                         Floats floats) {
  auto isNarrow = [](const Operand &operand) { return operand.isNarrow(); };
  if (output.isNarrow() && std::all_of(inputs.begin(), inputs.end(), isNarrow))
    emit(kernel, inputs, output, ints, floats);
  else
    emitOnPlain(kernel, {inputs.begin(), inputs.size()}, output, ints, floats);
}

void Lowering::emitOnPlain(const Kernel &kernel, Span<const Operand> inputs,
                           const Operand &output, const Ints &ints,
                           Floats floats) {
  Operand plain[3];
  size_t count = std::min(inputs.size(), std::size(plain));
  for (size_t index = 0; index < count; ++index)
    plain[index] = toPlain(inputs[index]);
  Operand result = output.isPlain()
                       ? output
                       : makeTemporary(ElementType::F32, output.getShape());
  emit(kernel, Span<const Operand>(plain, count), result, ints, floats);
  if (!output.isPlain())
    store(result, output);
}

} // namespace precast::runtime::qnn
