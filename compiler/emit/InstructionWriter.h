#ifndef PRECAST_COMPILER_EMIT_INSTRUCTIONWRITER_H
#define PRECAST_COMPILER_EMIT_INSTRUCTIONWRITER_H

#include "compiler/emit/MethodWriter.h"

namespace mlir::precast {

/// Lays out the blocks of a method as one list of instructions. Every scalar
/// gets a register of its own, so block arguments become moves.
class InstructionWriter {
public:
  using Instructions = std::vector<flatbuffers::Offset<schema::Instruction>>;

  /// `tensors` has the position of each buffer in the method's table.
  InstructionWriter(program::MethodOp method, EmissionContext &context,
                    const DenseMap<Value, uint32_t> &tensors);

  Instructions write();

  /// These need `write` to have run.
  uint32_t getRegisterCount() const { return registerCount; }
  uint32_t getRegister(Value scalar) const { return registers.at(scalar); }
  uint32_t getRegister(program::ScalarOutputOp op) const {
    return outputRegisters.at(op);
  }
  /// The instructions of a stretch of ops, given by positions in the method.
  std::pair<uint32_t, uint32_t> getInstructions(int64_t firstOp,
                                                int64_t lastOp) const;

private:
  /// A branch cannot be written until its target's position is known.
  struct PendingBranch {
    size_t position;
    int32_t condition;
    /// Null for the end of the method.
    Block *target;
  };

  void writeOp(Operation *op);
  template <typename CallingOp>
  void writeCall(CallingOp op, int32_t delegate, uint32_t entry,
                 ArrayRef<int64_t> ints = {}, ArrayRef<float> floats = {});
  void writeBranch(program::BranchOp op);
  void writeJump(Block *target, ValueRange values, bool mayFallThrough);
  void writeCompute(schema::Operator kind, uint32_t result, uint32_t lhs,
                    uint32_t rhs = 0, int64_t immediate = 0);
  size_t reserveInstruction();
  template <typename Table>
  void setInstruction(size_t position, flatbuffers::Offset<Table> operation);

  program::MethodOp method;
  EmissionContext &context;
  const DenseMap<Value, uint32_t> &tensors;

  DenseMap<Value, uint32_t> registers;
  DenseMap<Operation *, uint32_t> outputRegisters;
  uint32_t registerCount = 0;
  Instructions instructions;
  /// The first instruction of each op, and then the end of the last.
  SmallVector<uint32_t> opStarts;
  SmallVector<PendingBranch> branches;
  /// Of the op being written.
  Block *nextBlock = nullptr;
  std::string source;
};

} // namespace mlir::precast

#endif // PRECAST_COMPILER_EMIT_INSTRUCTIONWRITER_H
