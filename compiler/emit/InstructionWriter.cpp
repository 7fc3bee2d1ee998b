#include "compiler/emit/InstructionWriter.h"

#include "compiler/support/Diagnostics.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::precast {

using namespace program;

static constexpr int32_t kAlways = -1;
static constexpr int32_t kNoDelegate = -1;

InstructionWriter::InstructionWriter(MethodOp method, EmissionContext &context,
                                     const DenseMap<Value, uint32_t> &tensors)
    : method(method), context(context), tensors(tensors) {
  auto assign = [&](ValueRange values) {
    for (Value value : values)
      if (isa<IntegerType>(value.getType()))
        registers[value] = registerCount++;
  };
  for (Block &block : method.getBody()) {
    assign(block.getArguments());
    for (Operation &op : block)
      assign(op.getResults());
  }
}

InstructionWriter::Instructions InstructionWriter::write() {
  DenseMap<Block *, uint32_t> blockStarts;
  std::optional<Location> described;
  for (Block &block : method.getBody()) {
    blockStarts[&block] = instructions.size();
    nextBlock = block.getNextNode();
    for (Operation &op : block) {
      opStarts.push_back(instructions.size());
      // The results of a partition all have its location, which is long.
      if (std::exchange(described, op.getLoc()) != op.getLoc())
        source = describeSource(op.getLoc());
      writeOp(&op);
    }
  }
  opStarts.push_back(instructions.size());
  blockStarts[nullptr] = instructions.size();

  source.clear();
  for (const PendingBranch &branch : branches)
    setInstruction(branch.position,
                   schema::CreateBranch(context.builder, branch.condition,
                                        blockStarts.at(branch.target)));
  return instructions;
}

std::pair<uint32_t, uint32_t>
InstructionWriter::getInstructions(int64_t firstOp, int64_t lastOp) const {
  uint32_t last = std::max(opStarts[lastOp + 1], 1u) - 1;
  return {std::min(opStarts[firstOp], last), last};
}

size_t InstructionWriter::reserveInstruction() {
  instructions.emplace_back();
  return instructions.size() - 1;
}

template <typename Table>
void InstructionWriter::setInstruction(size_t position,
                                       flatbuffers::Offset<Table> operation) {
  instructions[position] = schema::CreateInstruction(
      context.builder, schema::OperationTraits<Table>::enum_value,
      operation.Union(), source.empty() ? 0 : context.addString(source));
}

void InstructionWriter::writeCompute(schema::Operator kind, uint32_t result,
                                     uint32_t lhs, uint32_t rhs,
                                     int64_t immediate) {
  setInstruction(reserveInstruction(),
                 schema::CreateCompute(context.builder, kind, result, lhs, rhs,
                                       immediate));
}

template <typename CallingOp>
void InstructionWriter::writeCall(CallingOp op, int32_t delegate,
                                  uint32_t entry, ArrayRef<int64_t> ints,
                                  ArrayRef<float> floats) {
  auto addList = [&](auto list) {
    return list.empty()
               ? 0
               : context.builder.CreateVector(list.data(), list.size());
  };
  auto addIndices = [&](ValueRange values,
                        const DenseMap<Value, uint32_t> &indices) {
    return addList(llvm::map_to_vector(
        values, [&](Value value) { return indices.at(value); }));
  };
  auto inputs = addIndices(op.getInputs(), tensors);
  auto outputs = addIndices(op.getOutputs(), tensors);
  auto reads = addIndices(op.getReads(), registers);
  auto writes = addIndices(op.getWrites(), registers);
  auto intList = addList(ints);
  auto floatList = addList(floats);
  setInstruction(reserveInstruction(),
                 schema::CreateCall(context.builder, delegate, entry, inputs,
                                    outputs, reads, writes, intList,
                                    floatList));
}

void InstructionWriter::writeJump(Block *target, ValueRange values,
                                  bool mayFallThrough) {
  // The moves happen at once, so one that reads an argument needs a copy.
  SmallVector<uint32_t> sources;
  for (Value value : values) {
    sources.push_back(getRegister(value));
    if (llvm::is_contained(target->getArguments(), value)) {
      writeCompute(schema::Operator::Move, registerCount, sources.back());
      sources.back() = registerCount++;
    }
  }
  for (auto [index, from] : llvm::enumerate(sources))
    writeCompute(schema::Operator::Move,
                 getRegister(target->getArgument(index)), from);
  if (!mayFallThrough || target != nextBlock)
    branches.push_back({reserveInstruction(), kAlways, target});
}

void InstructionWriter::writeBranch(BranchOp op) {
  auto condition = static_cast<int32_t>(getRegister(op.getCondition()));
  size_t test = reserveInstruction();
  bool trueEdgeMoves = !op.getTrueValues().empty();
  writeJump(op.getFalseTarget(), op.getFalseValues(), !trueEdgeMoves);
  if (!trueEdgeMoves)
    return branches.push_back({test, condition, op.getTrueTarget()});
  setInstruction(test, schema::CreateBranch(context.builder, condition,
                                            instructions.size()));
  writeJump(op.getTrueTarget(), op.getTrueValues(), /*mayFallThrough=*/true);
}

void InstructionWriter::writeOp(Operation *op) {
  TypeSwitch<Operation *>(op)
      .Case([&](KernelOp call) {
        auto &kernels = context.kernels;
        uint32_t entry = kernels.try_emplace(call.getNameAttr(), kernels.size())
                             .first->second;
        writeCall(call, kNoDelegate, entry, call.getInts(), call.getFloats());
      })
      .Case([&](CallOp call) {
        writeCall(call, context.delegates.at(call.getDelegateAttr().getAttr()),
                  call.getEntry());
      })
      .Case([&](ScalarOp scalar) {
        writeCompute(schema::Operator::Constant,
                     getRegister(scalar.getResult()), 0, 0, scalar.getValue());
      })
      .Case([&](ComputeOp compute) {
        writeCompute(static_cast<schema::Operator>(compute.getKind()),
                     getRegister(compute.getResult()),
                     getRegister(compute.getLhs()),
                     getRegister(compute.getRhs()));
      })
      .Case([&](IsAvailableOp query) {
        writeCompute(schema::Operator::IsAvailable,
                     getRegister(query.getResult()), 0, 0,
                     context.delegates.at(query.getDelegateAttr().getAttr()));
      })
      .Case([&](ScalarOutputOp output) {
        outputRegisters[output] = registerCount;
        writeCompute(schema::Operator::Move, registerCount++,
                     getRegister(output.getValue()));
      })
      .Case([&](CheckOp check) {
        setInstruction(reserveInstruction(),
                       schema::CreateCheck(
                           context.builder, getRegister(check.getCondition()),
                           context.addString(check.getMessage())));
      })
      .Case([&](BranchOp branch) { writeBranch(branch); })
      .Case([&](JumpOp jump) {
        writeJump(jump.getTarget(), jump.getValues(), /*mayFallThrough=*/true);
      })
      .Case([&](ReturnOp) { writeJump(nullptr, {}, /*mayFallThrough=*/true); });
}

} // namespace mlir::precast
