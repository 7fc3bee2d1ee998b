// Pools, and ops that reduce or rank along axes.

#include "runtime/backends/qnn/sim/Ops.h"

namespace precast::runtime::qnn {
namespace {

using namespace kernels;

Ints getPoolWindow(Lowering &node) {
  constexpr size_t kSpatialRank = 2;
  Ints pads = node.parameters.getIntegers("pad_amount", 2 * kSpatialRank);
  // The kernel takes the rounding from the output's shape, which it checks.
  node.parameters.getChoice("rounding_mode", {"FLOOR", "CEIL"});
  return node.parameters.getIntegers("filter_size", kSpatialRank)
      .add(node.parameters.getIntegers("stride", kSpatialRank))
      .add(Ints{1, 1})
      .add(pads.getColumn(0, 2))
      .add(pads.getColumn(1, 2));
}

/// Rounding is monotonic, so it may come before the maximum.
void lowerPoolMax2d(Lowering &node) {
  Operand output = node.getOutput();
  node.emitOnAny(kMaxPool, {node.encodeLike(node.takeInput(0), output)}, output,
                 getPoolWindow(node));
}

void lowerPoolAvg2d(Lowering &node) {
  Ints ints = {node.parameters.getFlag("count_pad_for_edges")};
  node.emitOnAny(kAvgPool, {node.takeInput(0)}, node.getOutput(),
                 ints.add(getPoolWindow(node)));
}

/// The output as the kernels want it, which always keep the reduced axes.
Operand getKeptOutput(Lowering &node, const Operand &input, const Ints &axes) {
  Operand output = node.getOutput();
  Ints kept = input.getShape(), remaining;
  for (size_t axis = 0; axis < input.rank; ++axis)
    if (std::count(axes.begin(), axes.end(), int64_t(axis)) != 0)
      kept[axis] = 1;
    else
      remaining.add(kept[axis]);
  if (remaining.size() == 0)
    remaining.add(1);
  node.check(
      checkShape("output", output,
                 node.parameters.getFlag("keep_dims") ? kept : remaining));
  return node.reshape(output, kept);
}

template <Combiner Kind>
void lowerReduce(Lowering &node) {
  Operand input = node.takeInput(0);
  Ints axes = node.parameters.getAxes("axes");
  Operand output = getKeptOutput(node, input, axes);
  // Any byte but zero is true, so the greatest is any and the least is all.
  if (Kind != Combiner::Add && input.type == ElementType::Bool &&
      output.type == input.type)
    input.type = output.type = ElementType::U8;
  node.emitOnPlain(kReduce, {&input, 1}, output,
                   Ints{static_cast<int64_t>(Kind)}.add(axes));
}

void lowerReduceMean(Lowering &node) {
  Operand input = node.takeInput(0);
  Ints axes = node.parameters.getAxes("axes");
  Operand output = getKeptOutput(node, input, axes);
  if (input.isQuantized() || isFloat(input.type))
    return node.emitOnAny(kReduceMean, {input}, output, axes);

  // The mean of integers is truncated, and their sum needs more bits than they.
  node.check(checkPlainNumbers(input, output));
  Operand wide = node.emit(
      kCast, {input}, node.makeTemporary(ElementType::I64, input.getShape()));
  Operand sum = node.emit(kReduce, {wide},
                          node.makeTemporary(wide.type, output.getShape()),
                          Ints{static_cast<int64_t>(Combiner::Add)}.add(axes));
  Operand count =
      node.makeInteger(getElementCount(input) / getElementCount(output), sum);
  node.emit(kCast, {node.compute(kDiv, {sum, count})}, output);
}

/// Returns the int64 positions of the best, and stores them in `output` too.
Operand rank(Lowering &node, const Operand &input, int64_t axis, bool isLargest,
             const Operand &output) {
  node.check(checkIndexType(output));
  node.check(checkPlainNumbers(output, output));
  Operand best =
      node.emit(kTopK, {node.toPlain(input)},
                node.makeTemporary(ElementType::I64, output.getShape()),
                {axis, isLargest});
  node.emit(kCast, {best}, output);
  return best;
}

template <bool IsLargest>
void lowerPosition(Lowering &node) {
  Operand input = node.takeInput(0);
  int64_t axis = node.parameters.getInteger("axis");
  node.check(checkAxis(axis, input));
  rank(node, input, axis, IsLargest, getKeptOutput(node, input, {axis}));
}

void lowerTopK(Lowering &node) {
  Operand input = node.takeInput(0);
  Operand values = node.getOutput(0), indices = node.getOutput(1);
  int64_t axis = input.rank - 1;
  Ints expected = input.getShape();
  expected[axis] = node.parameters.getInteger("k");
  node.check(checkShape("indices", indices, expected));
  Operand best =
      rank(node, input, axis, node.parameters.getFlag("largest"), indices);
  node.emit(kGatherElements, {node.encodeLike(input, values), best}, values,
            {axis});
}

constexpr SimulatedOp kOps[] = {
    {"PoolMax2d", lowerPoolMax2d},
    {"PoolAvg2d", lowerPoolAvg2d},
    {"ReduceMean", lowerReduceMean},
    {"ReduceSum", lowerReduce<Combiner::Add>},
    {"ReduceMax", lowerReduce<Combiner::Max>},
    {"ReduceMin", lowerReduce<Combiner::Min>},
    {"Argmax", lowerPosition<true>},
    {"Argmin", lowerPosition<false>},
    {"TopK", lowerTopK, 1, 1, 2},
};

} // namespace

Span<const SimulatedOp> getReductionOps() { return kOps; }

} // namespace precast::runtime::qnn
