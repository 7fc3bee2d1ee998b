// Convolutions and products of matrices.

#include "runtime/backends/qnn/sim/Ops.h"

#include <cmath>

namespace precast::runtime::qnn {
namespace {

using namespace kernels;

constexpr size_t kSpatialRank = 2;

/// The input, the weights and perhaps a bias.
struct Factors {
  explicit Factors(Lowering &node) : count(node.getInputCount()) {
    for (size_t index = 0; index < count; ++index)
      all[index] = node.takeInput(index);
  }

  Operand &getInput() { return all[0]; }
  Operand &getWeights() { return all[1]; }

  Operand all[3];
  size_t count;
};

float getScale(const Operand &operand, size_t channel) {
  const Quantization &encoding = operand.quantization;
  return encoding.scales[encoding.axis == -1 ? 0 : channel];
}

/// The kernels add a bias to their integer sums as it is stored.
bool isInUnitsOfSums(const Operand &bias, const Operand &input,
                     const Operand &weights) {
  constexpr float kTolerance = 1e-3f;
  size_t biasScales = bias.quantization.scales.size();
  size_t weightScales = weights.quantization.scales.size();
  if (bias.type != ElementType::I32 || biasScales == 0 ||
      (biasScales != weightScales && biasScales != 1 && weightScales != 1))
    return false;
  for (size_t channel = 0; channel < std::max(biasScales, weightScales);
       ++channel) {
    float product =
        getScale(input, 0) * getScale(weights, weightScales == 1 ? 0 : channel);
    size_t own = biasScales == 1 ? 0 : channel;
    if (std::abs(getScale(bias, own) - product) > kTolerance * product ||
        bias.quantization.zeroPoints[own] != 0)
      return false;
  }
  return true;
}

/// With exact integer sums if the encodings allow, and else on real values.
void contract(Lowering &node, const Kernel &kernel, const Factors &factors,
              const Operand &output, const Ints &ints) {
  const auto &[input, weights, bias] = factors.all;
  Span<const Operand> inputs(factors.all, factors.count);
  if (input.isNarrow() && output.isNarrow() && weights.isQuantized() &&
      (factors.count == 2 || isInUnitsOfSums(bias, input, weights)))
    node.emit(kernel, inputs, output, ints);
  else
    node.emitOnPlain(kernel, inputs, output, ints);
}

bool checkImages(Lowering &node, Factors &factors, const Operand &output) {
  node.check(checkRank("input", factors.getInput(), kSpatialRank + 2));
  node.check(checkRank("weights", factors.getWeights(), kSpatialRank + 2));
  return node.check(checkRank("output", output, kSpatialRank + 2));
}

template <bool IsDepthWise>
void lowerConv2d(Lowering &node) {
  Factors factors(node);
  Operand output = node.getOutput();
  checkImages(node, factors, output);
  Ints pads = node.parameters.getIntegers("pad_amount", 2 * kSpatialRank);
  Ints ints = {IsDepthWise ? factors.getInput().getLastExtent()
                           : node.parameters.getInteger("group")};
  ints.add(node.parameters.getIntegers("stride", kSpatialRank));
  ints.add(node.parameters.getIntegers("dilation", kSpatialRank));
  // QNN pairs the pads of each axis, and the kernels take two lists.
  ints.add(pads.getColumn(0, 2)).add(pads.getColumn(1, 2));
  contract(node, kConv, factors, output, ints);
}

/// Follows each pixel with zeros, to make up the stride.
Operand spread(Lowering &node, const Operand &image, const Ints &stride) {
  const int64_t *from = image.extents;
  Operand wide = node.makeTemporary(
      image.type, {from[0], from[1], stride[0], from[2], stride[1], from[3]},
      image.quantization);
  Ints pads = {0, 0, 0, 0, 0, 0};
  pads.add(Ints{0, 0, stride[0] - 1, 0, stride[1] - 1, 0});
  node.emit(kPad,
            {node.reshape(image, {from[0], from[1], 1, from[2], 1, from[3]})},
            wide, pads, {0});
  return node.reshape(
      wide, {from[0], from[1] * stride[0], from[2] * stride[1], from[3]});
}

Operand flipWindow(Lowering &node, const Operand &packed) {
  Operand weights = unpack(node, packed);
  return node.emit(
      kSlice, {weights},
      node.makeTemporary(weights.type, weights.getShape(),
                         weights.quantization),
      {weights.extents[0] - 1, weights.extents[1] - 1, 0, 0, -1, -1, 1, 1});
}

/// A part of the full convolution of the spread input with the flipped weights.
void lowerTransposeConv2d(Lowering &node) {
  Ints stride = node.parameters.getIntegers("stride", kSpatialRank);
  Ints pads = node.parameters.getIntegers("pad_amount", 2 * kSpatialRank);
  Ints extra = node.parameters.getIntegers("output_padding", kSpatialRank);
  int64_t groups = node.parameters.getInteger("group");
  Factors factors(node);
  Operand &input = factors.getInput(), &weights = factors.getWeights();
  Operand output = node.getOutput();
  if (!checkImages(node, factors, output))
    return;
  if (!input.isNarrow())
    input = node.toPlain(input);

  Ints expected = input.getShape(), full = input.getShape(), reach;
  for (size_t axis = 0; axis < kSpatialRank; ++axis) {
    int64_t before = pads[2 * axis], after = pads[2 * axis + 1];
    if (extra[axis] < 0 || extra[axis] >= stride[axis] || before < 0 ||
        after < 0) {
      node.check(
          invalid("cannot have pads {} and output padding {} with stride {}",
                  pads, extra, stride));
      return;
    }
    reach.add(weights.extents[axis] - 1);
    full[axis + 1] = input.extents[axis + 1] * stride[axis] + reach[axis];
    expected[axis + 1] =
        full[axis + 1] - (stride[axis] - 1 - extra[axis]) - before - after;
  }
  expected[3] = full[3] = weights.getLastExtent();
  if (!node.check(checkShape("output", output, expected)))
    return;

  input = spread(node, input, stride);
  weights = flipWindow(node, weights);
  Operand result = node.makeTemporary(output.type, full, output.quantization);
  contract(node, kConv, factors, result,
           Ints{groups, 1, 1, 1, 1}.add(reach).add(reach));
  node.emit(kSlice, {result}, output, {0, pads[0], pads[2], 0, 1, 1, 1, 1});
}

/// The kernel wants operands of one rank, so all rows go along one axis.
void lowerFullyConnected(Lowering &node) {
  Factors factors(node);
  Operand &input = factors.getInput();
  Operand output = node.getOutput();
  if (!input.isNarrow())
    input = node.toPlain(input);
  int64_t depth = input.getLastExtent();
  int64_t rows = getElementCount(input) / depth;

  Ints expected = {rows, depth};
  if (node.parameters.getFlag("keep_dims"))
    expected = input.getShape();
  expected[expected.size() - 1] = output.getLastExtent();
  node.check(checkShape("output", output, expected));
  input = node.reshape(input, {rows, depth});
  // Only the weights are transposed.
  contract(node, kMatmul, factors,
           node.reshape(output, {rows, output.getLastExtent()}), {false, true});
}

void lowerMatMul(Lowering &node) {
  Factors factors(node);
  contract(node, kMatmul, factors, node.getOutput(),
           {node.parameters.getFlag("transpose_in0"),
            node.parameters.getFlag("transpose_in1")});
}

constexpr SimulatedOp kOps[] = {
    {"Conv2d", lowerConv2d<false>, 2, 3},
    {"DepthWiseConv2d", lowerConv2d<true>, 2, 3},
    {"TransposeConv2d", lowerTransposeConv2d, 2, 3},
    {"FullyConnected", lowerFullyConnected, 2, 3},
    {"MatMul", lowerMatMul, 2, 3},
};

} // namespace

Span<const SimulatedOp> getLinearOps() { return kOps; }

} // namespace precast::runtime::qnn
