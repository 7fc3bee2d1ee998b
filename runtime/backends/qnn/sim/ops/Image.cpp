// Ops that change the height and the width of [batch, height, width, channels].

#include "runtime/backends/qnn/sim/HelperKernels.h"
#include "runtime/backends/qnn/sim/Ops.h"

namespace precast::runtime::qnn {
namespace {

using namespace kernels;

constexpr size_t kImageRank = 4;

bool checkImages(Lowering &node, const Operand &input, const Operand &output) {
  node.check(checkRank("input", input, kImageRank));
  return node.check(checkRank("output", output, kImageRank));
}

Sampling getSampling(Lowering &node) {
  bool alignsCorners = node.parameters.getFlag("align_corners");
  bool hasHalfPixels = node.parameters.getFlag("half_pixel_centers");
  if (alignsCorners && hasHalfPixels)
    node.check(
        invalid("it cannot have both align_corners and half_pixel_centers"));
  if (alignsCorners)
    return Sampling::AlignCorners;
  return hasHalfPixels ? Sampling::HalfPixel : Sampling::Asymmetric;
}

/// Resizes one axis of an image.
struct Resampler {
  Operand getPositions(Sample sample) const {
    ElementType type =
        sample == Sample::Fraction ? ElementType::F32 : ElementType::I64;
    return node.emit(kSamplePositions, Operands(),
                     node.makeTemporary(type, {extent}),
                     {static_cast<int64_t>(sampling),
                      static_cast<int64_t>(sample), image.extents[axis]});
  }

  Operand pick(Sample sample) const {
    Ints shape = image.getShape();
    shape[axis] = extent;
    return node.emit(kGather, {image, getPositions(sample)},
                     node.makeTemporary(image.type, shape, image.quantization),
                     {axis});
  }

  Operand interpolate() const {
    Ints shape = {1, 1, 1, 1};
    shape[axis] = extent;
    Operand weight = node.reshape(getPositions(Sample::Fraction), shape);
    Operand lower = pick(Sample::Lower);
    Operand rise = node.compute(kSub, {pick(Sample::Upper), lower});
    return node.compute(kAdd, {lower, node.compute(kMul, {rise, weight})});
  }

  Lowering &node;
  Sampling sampling;
  const Operand &image;
  int64_t axis;
  int64_t extent;
};

template <bool IsBilinear>
void lowerResize(Lowering &node) {
  Operand image = node.toPlain(node.takeInput(0)), output = node.getOutput();
  Sampling sampling = getSampling(node);
  if (!checkImages(node, image, output))
    return;
  for (int64_t axis : {2, 1}) {
    Resampler resampler = {node, sampling, image, axis, output.extents[axis]};
    image =
        IsBilinear ? resampler.interpolate() : resampler.pick(Sample::Nearest);
  }
  node.store(image, output);
}

/// Both directions are one transpose, of axes that are split at the blocks.
template <bool ToSpace>
void lowerBlocks(Lowering &node) {
  Ints block = node.parameters.getIntegers("block_size", 2);
  bool isChannelFirst = node.parameters.getChoice("mode", {"DCR", "CRD"}) == 1;
  Operand output = node.getOutput();
  Operand input = node.encodeLike(node.takeInput(0), output);
  if (!checkImages(node, input, output))
    return;
  const Operand &deep = ToSpace ? input : output,
                &wide = ToSpace ? output : input;
  int64_t batch = deep.extents[0], height = deep.extents[1],
          width = deep.extents[2];
  int64_t channels = wide.extents[3];
  node.check(
      checkShape(ToSpace ? "output" : "input", wide,
                 Ints{batch, height * block[0], width * block[1], channels}));

  Ints deepShape = {batch, height, width};
  deepShape.add(isChannelFirst ? Ints{channels, block[0], block[1]}
                               : Ints{block[0], block[1], channels});
  Ints wideShape = {batch, height, block[0], width, block[1], channels};
  Ints permutation = {0, 1, 3, 2, 4, 5};
  if (isChannelFirst)
    permutation = ToSpace ? Ints{0, 1, 4, 2, 5, 3} : Ints{0, 1, 3, 5, 2, 4};
  node.emit(kTranspose, {node.reshape(input, ToSpace ? deepShape : wideShape)},
            node.reshape(output, ToSpace ? wideShape : deepShape), permutation);
}

constexpr SimulatedOp kOps[] = {
    {"ResizeBilinear", lowerResize<true>},
    {"ResizeNearestNeighbor", lowerResize<false>},
    {"DepthToSpace", lowerBlocks<true>},
    {"SpaceToDepth", lowerBlocks<false>},
};

} // namespace

Span<const SimulatedOp> getImageOps() { return kOps; }

} // namespace precast::runtime::qnn
