// Ops that move stored values. An input in another encoding than the output's
// is converted first.

#include "runtime/backends/qnn/sim/HelperKernels.h"
#include "runtime/backends/qnn/sim/Ops.h"

namespace precast::runtime::qnn {
namespace {

using namespace kernels;

Operand takeMovable(Lowering &node, size_t index = 0) {
  return node.encodeLike(node.takeInput(index), node.getOutput());
}

void lowerReshape(Lowering &node) {
  node.emit(kCopy, {takeMovable(node)}, node.getOutput());
}

void lowerTranspose(Lowering &node) {
  node.emit(kTranspose, {takeMovable(node)}, node.getOutput(),
            node.parameters.getAxes("perm"));
}

/// A scalar is [1].
Ints dropAxis(const Operand &operand, int64_t axis) {
  Ints shape = operand.getShape().slice(0, axis);
  shape.add(operand.getShape().slice(axis + 1, operand.rank - axis - 1));
  return shape.size() == 0 ? Ints{1} : shape;
}

/// Pack is a Concat of inputs that lack the axis.
template <bool IsPack>
void lowerJoin(Lowering &node) {
  Operand output = node.getOutput();
  int64_t axis = node.parameters.getInteger("axis");
  if (!node.check(checkAxis(axis, output)))
    return;
  Ints slice = output.getShape();
  slice[axis] = 1;
  List<Operand> inputs;
  for (size_t index = 0; index < node.getInputCount(); ++index) {
    Operand input = takeMovable(node, index);
    if (IsPack)
      node.check(checkShape("input", input, dropAxis(output, axis)));
    node.check(inputs.append(IsPack ? node.reshape(input, slice) : input));
  }
  node.emit(kConcat, Span<const Operand>(inputs), output, {axis});
}

/// UnPack is a Split at every position, into outputs that lack the axis.
template <bool IsUnPack>
void lowerCut(Lowering &node) {
  Operand input = node.takeInput(0);
  int64_t axis = node.parameters.getInteger("axis");
  Span<const int32_t> cuts;
  if (!IsUnPack)
    cuts = node.parameters.getList("split_index");
  if (!node.check(checkAxis(axis, input)) ||
      !node.check(checkCount("outputs", node.getOutputCount(),
                             IsUnPack ? input.extents[axis] : cuts.size() + 1)))
    return;
  Ints range;
  for (size_t index = 0; index < 2 * input.rank; ++index)
    range.add(index < input.rank ? 0 : 1);
  for (size_t index = 0; index < node.getOutputCount(); ++index) {
    int64_t end = index < cuts.size() ? cuts[index] : input.extents[axis];
    Ints part = input.getShape();
    part[axis] = IsUnPack ? 1 : end - range[axis];
    Operand output = node.getOutput(index);
    node.check(
        checkShape("output", output, IsUnPack ? dropAxis(input, axis) : part));
    node.emit(kSlice, {node.encodeLike(input, output)},
              node.reshape(output, part), range);
    range[axis] += part[axis];
  }
}

class Mask {
public:
  Mask(Lowering &node, const char *name)
      : bits(node.parameters.has(name) ? node.parameters.getInteger(name) : 0) {
  }

  bool has(size_t axis) const { return (bits >> axis & 1) != 0; }

private:
  uint32_t bits;
};

/// `ranges` has a row [begin, end, stride] for each axis. The bits of
/// `new_axes_mask` count the axes of the output, and the others of the input.
void lowerStridedSlice(Lowering &node) {
  Operand input = takeMovable(node), output = node.getOutput();
  Ints ranges = node.parameters.getIntegers("ranges", 3 * input.rank);
  Mask fromStart(node, "begin_mask"), toEnd(node, "end_mask");
  Mask shrunk(node, "shrink_axes"), added(node, "new_axes_mask");
  Ints starts = ranges.getColumn(0, 3), ends = ranges.getColumn(1, 3),
       steps = ranges.getColumn(2, 3);

  Ints taken, expected;
  auto addNewAxes = [&] {
    while (expected.size() < kMaxRank && added.has(expected.size()))
      expected.add(1);
  };
  for (size_t axis = 0; axis < input.rank; ++axis) {
    int64_t step = steps[axis], extent = input.extents[axis];
    if (step == 0) {
      node.check(invalid("a stride of {} is zero", steps));
      return;
    }
    if (fromStart.has(axis))
      starts[axis] = step > 0 ? 0 : extent - 1;
    if (toEnd.has(axis))
      ends[axis] = step > 0 ? extent : -1;
    int64_t count =
        (ends[axis] - starts[axis] + step - (step > 0 ? 1 : -1)) / step;
    taken.add(shrunk.has(axis) ? 1 : count);
    addNewAxes();
    if (!shrunk.has(axis))
      expected.add(count);
  }
  addNewAxes();
  node.check(
      checkShape("output", output, expected.size() == 0 ? Ints{1} : expected));
  node.emit(kSlice, {input}, node.reshape(output, taken), starts.add(steps));
}

Operand padAxis(Lowering &node, const Operand &input, PadScheme scheme,
                int64_t axis, int64_t before, int64_t after) {
  int64_t extent = input.extents[axis];
  int64_t most = scheme == PadScheme::Reflect ? extent - 1 : extent;
  if (std::min(before, after) < 0 ||
      (scheme != PadScheme::Edge && std::max(before, after) > most))
    node.check(invalid("cannot pad an axis of {} by {} and {}", extent, before,
                       after));
  Ints shape = input.getShape();
  shape[axis] += before + after;
  Operand indices =
      node.emit(kPadIndices, Operands(),
                node.makeTemporary(ElementType::I64, {shape[axis]}),
                {static_cast<int64_t>(scheme), before, extent});
  return node.emit(kGather, {input, indices},
                   node.makeTemporary(input.type, shape, input.quantization),
                   {axis});
}

void lowerPad(Lowering &node) {
  Operand input = takeMovable(node), output = node.getOutput();
  auto scheme = static_cast<PadScheme>(node.parameters.getChoice(
      "scheme", {"CONSTANT", "EDGE", "MIRROR_REFLECT", "MIRROR_SYMMETRIC"}));
  Ints pads = node.parameters.getIntegers("pad_amount", 2 * input.rank);
  Ints before = pads.getColumn(0, 2), after = pads.getColumn(1, 2);
  float value = 0;
  if (scheme == PadScheme::Constant ||
      node.parameters.has("pad_constant_value"))
    value = node.parameters.getReal("pad_constant_value");
  if (scheme == PadScheme::Constant) {
    node.emit(kPad, {input}, output, before.add(after), {value});
    return;
  }
  for (size_t axis = 0; axis < input.rank; ++axis)
    if (before[axis] != 0 || after[axis] != 0)
      input = padAxis(node, input, scheme, axis, before[axis], after[axis]);
  node.check(checkShape("output", output, input.getShape()));
  node.emit(kCopy, {input}, output);
}

/// One axis at a time, since all at once would take twice the rank.
void lowerTile(Lowering &node) {
  Operand input = takeMovable(node), output = node.getOutput();
  Ints multiples = node.parameters.getIntegers("multiples", input.rank);
  for (size_t axis = 0; axis < input.rank; ++axis) {
    if (multiples[axis] == 1)
      continue;
    Ints shape = input.getShape();
    int64_t outer = getElementCount(input.getShape().slice(0, axis));
    int64_t inner = getElementCount(input) / outer;
    Operand repeated = node.emit(
        kBroadcast, {node.reshape(input, {outer, 1, inner})},
        node.makeTemporary(input.type, {outer, multiples[axis], inner},
                           input.quantization));
    shape[axis] *= multiples[axis];
    input = node.reshape(repeated, shape);
  }
  node.check(checkShape("output", output, input.getShape()));
  node.emit(kCopy, {input}, output);
}

constexpr size_t kAny = SimulatedOp::kAny;

constexpr SimulatedOp kOps[] = {
    {"Reshape", lowerReshape},
    {"Transpose", lowerTranspose},
    {"Concat", lowerJoin<false>, 1, kAny},
    {"Pack", lowerJoin<true>, 1, kAny},
    {"Split", lowerCut<false>, 1, 1, kAny},
    {"UnPack", lowerCut<true>, 1, 1, kAny},
    {"StridedSlice", lowerStridedSlice},
    {"Pad", lowerPad},
    {"Tile", lowerTile},
};

} // namespace

Span<const SimulatedOp> getMovementOps() { return kOps; }

} // namespace precast::runtime::qnn
