#ifndef PRECAST_COMPILER_QUANTIZE_LAYER_H
#define PRECAST_COMPILER_QUANTIZE_LAYER_H

#include "dialects/graph/GraphOps.h"

namespace mlir::precast {

/// Whether `op` is a conv or matmul whose other operands are weights and a
/// bias.
bool hasWeights(Operation *op);

/// Whether `op` looks up rows of a constant f32 matrix that is worth shrinking.
bool isTableLookup(Operation *op);

/// Of the bytes of a constant.
FailureOr<uint64_t> hashConstant(Value constant);

/// A float conv or matmul, with its weights seen as one matrix that has a
/// column for each output channel.
class Layer {
public:
  /// Nothing unless it has weights of f32, and nothing in it is empty.
  static std::optional<Layer> get(Operation *op);

  Operation *getOp() const { return op; }
  Value getInput() const { return op->getOperand(0); }
  Value getWeights() const { return op->getOperand(1); }
  /// It may be null.
  Value getBias() const {
    return op->getNumOperands() > 2 ? op->getOperand(2) : nullptr;
  }

  int64_t getColumns() const { return graph::getShape(getWeights()).back(); }
  int64_t getRows() const {
    return graph::getElementCount(getWeights()) / getColumns();
  }
  int64_t getInputChannels() const {
    return graph::getShape(getInput()).back();
  }
  int64_t getGroups() const;
  /// How many rows there are for each input channel of a group.
  int64_t getTaps() const {
    return getRows() * getGroups() / getInputChannels();
  }
  /// Whether it is a matmul with a stack of matrices, whose rows do not all
  /// meet the same inputs.
  bool isBatched() const { return isa<graph::MatMulOp>(op) && getTaps() != 1; }

  /// How many times the weights are applied: once for each pixel or token.
  int64_t getPatchCount() const {
    return graph::getElementCount(op->getResult(0)) / getColumns();
  }
  /// The shape of the result for an input that a run has given.
  graph::Shape getResultShape(const runtime::Tensor &input) const;
  /// Appends the [taps, channels] values of its input that one of those takes.
  void appendPatch(const runtime::Tensor &tensor, ArrayRef<int64_t> resultShape,
                   int64_t patch, std::vector<float> &patches) const;

private:
  explicit Layer(Operation *op) : op(op) {}

  Operation *op;
};

} // namespace mlir::precast

#endif // PRECAST_COMPILER_QUANTIZE_LAYER_H
