// Ops that take indices, of which none may be negative.

#include "runtime/backends/qnn/sim/HelperKernels.h"
#include "runtime/backends/qnn/sim/Ops.h"

namespace precast::runtime::qnn {
namespace {

using namespace kernels;

Operand takeIndices(Lowering &node) {
  Operand indices = node.takeInput(1);
  node.check(checkIndexType(indices));
  node.check(checkPlainNumbers(indices, indices));
  return indices;
}

template <const Kernel &Gather>
void lowerGather(Lowering &node) {
  Operand input = node.takeInput(0), indices = takeIndices(node);
  Operand output = node.getOutput();
  int64_t axis = node.parameters.getInteger("axis");
  if (!node.check(checkAxis(axis, input)))
    return;
  // The kernels would count a negative index from the end.
  node.emitCheck(kCheckIndices, indices, {input.extents[axis]});
  node.emit(Gather, {node.encodeLike(input, output), indices}, output, {axis});
}

void lowerScatterNd(Lowering &node) {
  constexpr Combiner kCombiners[] = {Combiner::Replace, Combiner::Add,
                                     Combiner::Mul};
  Combiner combiner = kCombiners[node.parameters.getChoice(
      "reduction", {"NONE", "ADD", "MUL"})];
  Operand input = node.toPlain(node.takeInput(0)), indices = takeIndices(node);
  Operand updates = node.toPlain(node.takeInput(2)), output = node.getOutput();
  int64_t depth = indices.getLastExtent();
  if (depth > input.rank) {
    node.check(invalid("indices of shape {} do not suit an input of shape {}",
                       indices.getShape(), input.getShape()));
    return;
  }
  Ints expected = indices.getShape().slice(0, indices.rank - 1);
  expected.add(input.getShape().slice(depth, input.rank - depth));
  node.check(checkShape("updates", updates,
                        expected.size() == 0 ? Ints{1} : expected));
  node.check(checkShape("output", output, input.getShape()));

  int64_t count = getElementCount(updates), total = getElementCount(input);
  Operand offsets = node.emit(kFlattenIndices, {indices},
                              node.makeTemporary(ElementType::I64, {count}),
                              input.getShape());
  Operand flat[] = {node.reshape(input, {total}), offsets,
                    node.reshape(updates, {count})};
  node.emitOnPlain(kScatterElements, flat, node.reshape(output, {total}),
                   {0, static_cast<int64_t>(combiner)});
}

constexpr SimulatedOp kOps[] = {
    {"Gather", lowerGather<kGather>, 2},
    {"GatherElements", lowerGather<kGatherElements>, 2},
    {"ScatterNd", lowerScatterNd, 3},
};

} // namespace

Span<const SimulatedOp> getIndexingOps() { return kOps; }

} // namespace precast::runtime::qnn
