// Softmax and the norms. A scale and a bias follow the last axis.

#include "runtime/backends/qnn/sim/Ops.h"

namespace precast::runtime::qnn {
namespace {

using namespace kernels;

/// `ints` are the kernel's, and end with `axes`.
Operand reduce(Lowering &node, const Kernel &kernel, const Operand &input,
               const Ints &axes, Ints ints = {}) {
  Ints shape = input.getShape();
  for (int64_t axis : axes)
    shape[axis] = 1;
  return node.emit(kernel, {input}, node.makeTemporary(input.type, shape),
                   ints.add(axes));
}

Operand takeLogits(Lowering &node) {
  Operand input = node.takeInput(0);
  float beta = node.parameters.getReal("beta");
  if (beta == 1)
    return input;
  input = node.toPlain(input);
  return node.compute(kMul, {input, node.makeReal(beta, input)});
}

void lowerSoftmax(Lowering &node) {
  node.emitOnAny(kSoftmax, {takeLogits(node)}, node.getOutput(),
                 {node.parameters.getInteger("axis")});
}

/// The logarithm of a softmax itself would be infinite where that underflows.
void lowerLogSoftmax(Lowering &node) {
  Operand logits = node.toPlain(takeLogits(node));
  int64_t axis = node.parameters.getInteger("axis");
  if (!node.check(checkAxis(axis, logits)))
    return;
  Operand greatest = reduce(node, kReduce, logits, {axis},
                            {static_cast<int64_t>(Combiner::Max)});
  Operand shifted = node.compute(kSub, {logits, greatest});
  Operand sum = reduce(node, kReduce, node.compute(MathFunction::Exp, shifted),
                       {axis}, {static_cast<int64_t>(Combiner::Add)});
  node.store(
      node.compute(kSub, {shifted, node.compute(MathFunction::Log, sum)}),
      node.getOutput());
}

template <const Kernel &Norm>
void lowerRowNorm(Lowering &node) {
  Operand inputs[3];
  for (size_t index = 0; index < node.getInputCount(); ++index)
    inputs[index] = node.takeInput(index);
  Ints axes = node.parameters.getIntegers("axes", 1);
  if (axes[0] != inputs[0].rank - 1)
    node.check(
        invalid("it normalizes only the last axis, found axes {}", axes));
  node.emitOnPlain(Norm, {inputs, node.getInputCount()}, node.getOutput(), {},
                   {node.parameters.getReal("epsilon")});
}

/// Applies the node's scale and bias to values of the given shape.
void storeScaled(Lowering &node, const Operand &values, const Ints &shape) {
  int64_t channels = shape[shape.size() - 1];
  Operand rows =
      node.reshape(values, {getElementCount(values) / channels, channels});
  for (size_t index = 1; index < node.getInputCount(); ++index) {
    Operand operand = node.toPlain(node.takeInput(index));
    node.check(
        checkShape(index == 1 ? "scale" : "bias", operand, {&channels, 1}));
    rows = node.compute(index == 1 ? kMul : kAdd,
                        {rows, node.reshape(operand, {1, channels})});
  }
  node.store(node.reshape(rows, shape), node.getOutput());
}

template <bool IsInstanceNorm>
void lowerGroupNorm(Lowering &node) {
  Operand input = node.toPlain(node.takeInput(0));
  int64_t batch = input.extents[0], channels = input.getLastExtent();
  int64_t groups =
      IsInstanceNorm ? channels : node.parameters.getInteger("group");
  float epsilon = node.parameters.getReal("epsilon");
  if (input.rank < 2 || groups < 1 || channels % groups != 0) {
    node.check(invalid("cannot make {} groups of the channels of {}", groups,
                       input.getShape()));
    return;
  }
  Operand grouped =
      node.reshape(input, {batch, getElementCount(input) / batch / channels,
                           groups, channels / groups});
  Operand centered =
      node.compute(kSub, {grouped, reduce(node, kReduceMean, grouped, {1, 3})});
  Operand variance = reduce(node, kReduceMean,
                            node.compute(kMul, {centered, centered}), {1, 3});
  Operand deviation = node.compute(
      kSqrt,
      {node.compute(kAdd, {variance, node.makeReal(epsilon, variance)})});
  storeScaled(node, node.compute(kDiv, {centered, deviation}),
              input.getShape());
}

void lowerBatchnorm(Lowering &node) {
  Operand input = node.toPlain(node.takeInput(0));
  storeScaled(node, input, input.getShape());
}

constexpr SimulatedOp kOps[] = {
    {"Softmax", lowerSoftmax},
    {"LogSoftmax", lowerLogSoftmax},
    {"LayerNorm", lowerRowNorm<kLayerNorm>, 2, 3},
    {"RmsNorm", lowerRowNorm<kRmsNorm>, 2, 3},
    {"GroupNorm", lowerGroupNorm<false>, 2, 3},
    {"InstanceNorm", lowerGroupNorm<true>, 2, 3},
    {"Batchnorm", lowerBatchnorm, 2, 3},
};

} // namespace

Span<const SimulatedOp> getNormalizationOps() { return kOps; }

} // namespace precast::runtime::qnn
