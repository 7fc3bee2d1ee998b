// Integers that have a scale and a zero point for each block.

#include "runtime/kernels/Checks.h"
#include "runtime/kernels/Contraction.h"
#include "runtime/kernels/Kernels.h"

namespace precast::kernels {
namespace {

/// Stored values, their scales, and perhaps zero points.
struct BlockedTensor {
  Status check() const;
  /// The real values of neighbours along the last axis.
  void load(Run run, float *values) const;

  Span<const Tensor> parts;
  Span<const int64_t> block;
};

int64_t countBlocks(int64_t extent, int64_t size) {
  return extent / size + (extent % size != 0);
}

Status BlockedTensor::check() const {
  const Tensor &stored = parts[0];
  if (isWholeByte(stored.type) && !isNarrowInteger(stored.type))
    return invalid("blocks must have integers of 4 to 16 bits, found {}",
                   getInfo(stored.type).name);
  PRECAST_RETURN_IF_ERROR(checkCount("ints", block.size(), stored.rank));
  Tensor grid = stored;
  for (size_t axis = 0; axis < stored.rank; ++axis) {
    if (block[axis] < 1)
      return invalid("a block cannot have the extents {}", block);
    grid.extents[axis] = countBlocks(stored.extents[axis], block[axis]);
  }
  for (const Tensor &part : parts)
    if (part.isQuantized())
      return invalid("blocks cannot have a second encoding");
  PRECAST_RETURN_IF_ERROR(checkReal("scales", parts[1]));
  PRECAST_RETURN_IF_ERROR(checkShape("scales", parts[1], grid.getShape()));
  if (parts.size() == 2)
    return {};
  if (parts[2].type != ElementType::F32)
    PRECAST_RETURN_IF_ERROR(checkType("zero points", parts[2], stored.type));
  return checkShape("zero points", parts[2], grid.getShape());
}

void BlockedTensor::load(Run run, float *values) const {
  const Tensor &stored = parts[0];
  const Tensor &scales = parts[1];
  int64_t first = 0;
  int64_t rest = run.offset, stride = 1;
  for (size_t axis = stored.rank; axis-- > 0;) {
    first += rest % stored.extents[axis] / block[axis] * stride;
    rest /= stored.extents[axis];
    stride *= scales.extents[axis];
  }
  size_t last = stored.rank - 1;
  int64_t size = block[last];
  int64_t used = run.offset % stored.extents[last] % size;

  float zeroPoints[kRunLength] = {};
  if (parts.size() > 2)
    loadCentered(parts[2], {first, countBlocks(used + run.count, size)}, 0,
                 zeroPoints);
  loadCentered(stored, run, 0, values);
  const float *factors = getData<float>(scales) + first;
  for (int64_t i = 0, current = 0; i < run.count; ++i) {
    values[i] = (values[i] - zeroPoints[current]) * factors[current];
    if (++used == size) {
      used = 0;
      ++current;
    }
  }
}

Status checkDequantizeBlocks(const KernelCall &call) {
  PRECAST_RETURN_IF_ERROR(checkSignature(call, {2, 3, Signature::kAny}));
  PRECAST_RETURN_IF_ERROR(checkAxis(0, call.inputs[0]));
  PRECAST_RETURN_IF_ERROR((BlockedTensor{call.inputs, call.ints}.check()));
  PRECAST_RETURN_IF_ERROR(checkReal("output", call.outputs[0]));
  return checkShape("output", call.outputs[0], call.inputs[0].getShape());
}

Status runDequantizeBlocks(const KernelCall &call) {
  const Tensor &output = call.outputs[0];
  BlockedTensor input{call.inputs, call.ints};
  int64_t width = output.extents[output.rank - 1];
  for (int64_t row = 0, e = getElementCount(output); row < e; row += width)
    forEachPiece(width, [&](int64_t first, int64_t count) {
      input.load({row + first, count}, getData<float>(output) + row + first);
    });
  return {};
}

Span<const Tensor> getWeightParts(const KernelCall &call) {
  return call.inputs.slice(1, call.inputs.size() - 1);
}

Status checkBlockMatmul(const KernelCall &call) {
  PRECAST_RETURN_IF_ERROR(checkSignature(call, {3, 4, 1}));
  const Tensor &lhs = call.inputs[0];
  const Tensor &weights = call.inputs[1];
  PRECAST_RETURN_IF_ERROR(checkRank("weights", weights, 2));
  const int64_t block[] = {call.ints[0], 1};
  PRECAST_RETURN_IF_ERROR(
      (BlockedTensor{getWeightParts(call), {block, 2}}.check()));
  PRECAST_RETURN_IF_ERROR(checkReal("input", lhs));
  PRECAST_RETURN_IF_ERROR(checkReal("output", call.outputs[0]));
  if (lhs.rank == 0 || lhs.extents[lhs.rank - 1] != weights.extents[0])
    return invalid("cannot multiply {} by {}", lhs.getShape(),
                   weights.getShape());
  Tensor product = lhs;
  product.extents[lhs.rank - 1] = weights.extents[1];
  return checkShape("output", call.outputs[0], product.getShape());
}

Status runBlockMatmul(const KernelCall &call) {
  const Tensor &output = call.outputs[0];
  if (getElementCount(output) == 0)
    return {};
  const int64_t block[] = {call.ints[0], 1};
  BlockedTensor weights{getWeightParts(call), {block, 2}};
  int64_t depth = call.inputs[1].extents[0];
  int64_t columns = call.inputs[1].extents[1];
  int64_t rows = getElementCount(output) / columns;
  std::fill_n(getData<float>(output), rows * columns, 0.0f);

  // Each tile of weights is made real once, and meets every row.
  forEachPiece<kTileColumns>(columns, [&](int64_t column, int64_t width) {
    float tile[kTileDepth][kTileColumns] = {};
    forEachPiece<kTileDepth>(depth, [&](int64_t first, int64_t count) {
      for (int64_t k = 0; k < count; ++k)
        weights.load({(first + k) * columns + column, width}, tile[k]);
      for (int64_t row = 0; row < rows; ++row) {
        float sums[kTileColumns] = {};
        accumulateRow<RealPrecision>(getData<float>(call.inputs[0]) +
                                         row * depth + first,
                                     tile, count, sums);
        float *totals = getData<float>(output) + row * columns + column;
        for (int64_t i = 0; i < width; ++i)
          totals[i] += sums[i];
      }
    });
  });
  return {};
}

} // namespace

const runtime::Kernel kDequantizeBlocks = {
    "dequantize_blocks", checkDequantizeBlocks, runDequantizeBlocks};
const runtime::Kernel kBlockMatmul = {"block_matmul", checkBlockMatmul,
                                      runBlockMatmul};

} // namespace precast::kernels
