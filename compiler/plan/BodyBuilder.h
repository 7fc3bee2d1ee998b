#ifndef PRECAST_COMPILER_PLAN_BODYBUILDER_H
#define PRECAST_COMPILER_PLAN_BODYBUILDER_H

#include "compiler/plan/ExtentRegisters.h"

namespace mlir::precast {

/// The operands of `op` in whose memory its first result may be computed.
SmallVector<int32_t> getReusableInputs(Operation *op);

/// The tensor whose memory `tensor` is in.
Value lookThroughViews(Value tensor);

/// Turns ops over tensors into instructions over buffers. This is not a dialect
/// conversion, since where a value is stored depends on its users rather than
/// on its op.
class BodyBuilder {
public:
  /// `builder` inserts at the end of a method's block, and moves on to others.
  explicit BodyBuilder(OpBuilder &builder)
      : builder(builder), registers(builder) {}

  OpBuilder &getOpBuilder() const { return builder; }

  ExtentRegisters &getRegisters() { return registers; }

  static program::BufferType getBufferType(Value tensor);

  Value getBuffer(Value tensor) const { return buffers.at(tensor); }
  void setBuffer(Value tensor, Value buffer) { buffers[tensor] = buffer; }

  /// Has `value` computed directly in `buffer`. That fails if it is already
  /// somewhere else: an argument, a constant, another result, or from above.
  bool setDestination(Value value, Value buffer, Block &block);

  /// Leaves what `block` gives at the start of `results`, which it must not
  /// read. A null result is left where it is.
  LogicalResult convertBlock(Block &block, ValueRange results);

  /// The start of `buffer`, with the type of `tensor`.
  Value createView(Value buffer, Value tensor);
  Value createAlloc(Location loc, program::BufferType type);
  Value createAlloc(Location loc, Value tensor);
  void createCopy(Location loc, Value source, Value target);
  /// Of a portable kernel with no attributes.
  void createCall(Location loc, StringRef kernel, ValueRange inputs,
                  Value output, ValueRange scalars = {});
  Value createScalar(Location loc, int64_t value);
  Value readScalar(Location loc, Value buffer);

  /// New blocks that follow the current one.
  template <size_t Count>
  std::array<Block *, Count> addBlocks() {
    std::array<Block *, Count> blocks;
    for (Block *&block : llvm::reverse(blocks))
      block = addBlock();
    return blocks;
  }

  /// Ends the current block with a jump to `target`, and goes on in `next`.
  void jump(Location loc, Block *target, Block *next, ValueRange values = {});
  /// Ends the current block, and goes on in `ifTrue`.
  void branch(Location loc, Value flag, Block *ifTrue, Block *ifFalse);

private:
  Block *addBlock();
  SmallVector<Value> allocateResults(Operation *op);
  SmallVector<Value> getBuffers(ValueRange tensors);
  Value checkAvailable(Region &region);
  void startCarrying(ValueRange initial, ValueRange arguments,
                     ValueRange carried);

  LogicalResult convert(Operation *op);
  LogicalResult checkSymbols(Operation *op);
  void convertSizes(graph::SizesOp op);
  void convertBind(graph::BindOp op);
  void convertRequire(graph::RequireOp op);
  void convertKernel(graph::KernelOp op);
  void convertDispatch(graph::DispatchOp op);
  LogicalResult convertChoice(Operation *op, Value flag);
  LogicalResult convertStep(Block &body, ValueRange carried,
                            function_ref<void()> beforeEnd);
  LogicalResult convertWhile(graph::WhileOp op);
  LogicalResult convertRepeat(graph::RepeatOp op);

  OpBuilder &builder;
  ExtentRegisters registers;
  DenseMap<Value, Value> buffers;
  /// The buffer in which a tensor is to be computed.
  DenseMap<Value, Value> destinations;
};

} // namespace mlir::precast

#endif // PRECAST_COMPILER_PLAN_BODYBUILDER_H
