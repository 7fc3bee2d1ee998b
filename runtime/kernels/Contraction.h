// The tiled matrix product behind convolution and matmul. Rows are pixels or
// rows of lhs, columns are output channels, and the inner loop is over columns.

#ifndef PRECAST_RUNTIME_KERNELS_CONTRACTION_H
#define PRECAST_RUNTIME_KERNELS_CONTRACTION_H

#include "runtime/kernels/Arithmetic.h"
#include "runtime/kernels/ShortFloat.h"
#include "runtime/kernels/Staging.h"

namespace precast::kernels {

/// A tile takes at most 16 KB of stack, which suits a first-level cache.
constexpr int64_t kTileRows = 16;
constexpr int64_t kTileColumns = 32;
constexpr int64_t kTileDepth = 64;

/// `Value` holds a centered operand, `Partial` a sum of kTileDepth products,
/// and `Sum` a whole sum.
template <typename ValueType, typename PartialType, typename SumType>
struct Precision {
  using Value = ValueType;
  using Partial = PartialType;
  using Sum = SumType;
};

using RealPrecision = Precision<float, float, float>;

/// Calls `visit` with the narrowest Precision in which sums are exact.
template <typename Visitor>
void visitPrecision(const KernelCall &call, Visitor visit) {
  static_assert(kTileDepth * 255 * 255 <= INT32_MAX);
  if (!call.inputs[0].isQuantized())
    visit(RealPrecision());
  else if (getInfo(call.inputs[0].type).bits == 8 &&
           getInfo(call.inputs[1].type).bits <= 8)
    visit(Precision<int16_t, int32_t, int64_t>());
  else
    visit(Precision<int32_t, int64_t, int64_t>());
}

/// Loads the weights of consecutive output channels: centered if `Value` is an
/// integer, and else real.
template <typename Value>
void loadWeights(const Tensor &weights, Run run, int64_t firstChannel,
                 Value *__restrict values) {
  if constexpr (std::is_floating_point_v<Value>)
    if (weights.type == ElementType::F16) {
      const Float16 *halves = getData<Float16>(weights) + run.offset;
      for (int64_t i = 0; i < run.count; ++i)
        values[i] = static_cast<Value>(halves[i * run.stride].toDouble());
      return;
    }
  loadCentered(weights, run, 0, values);
  if (!weights.isQuantized())
    return;
  const auto &[scales, zeroPoints, axis] = weights.quantization;
  for (int64_t i = 0; i < run.count; ++i) {
    int64_t channel = axis == -1 ? 0 : firstChannel + i;
    values[i] = static_cast<Value>(values[i] - zeroPoints[channel]);
    if constexpr (std::is_floating_point_v<Value>)
      values[i] *= scales[channel];
  }
}

/// Adds the bias to the sums of consecutive output channels, requantizes them
/// and stores them.
template <typename Sum>
void storeSums(const KernelCall &call, Run run, int64_t firstChannel,
               const Sum *sums) {
  constexpr bool kIsQuantized = std::is_integral_v<Sum>;
  using Bias = std::conditional_t<kIsQuantized, int32_t, float>;

  const Bias *bias = call.inputs.size() == 3
                         ? getData<Bias>(call.inputs[2]) + firstChannel
                         : nullptr;
  auto getTotal = [&](int64_t i) { return bias ? sums[i] + bias[i] : sums[i]; };
  if (kIsQuantized && !call.outputs[0].isQuantized()) {
    int32_t *target = getData<int32_t>(call.outputs[0]) + run.offset;
    for (int64_t i = 0; i < run.count; ++i)
      target[i] = static_cast<int32_t>(getTotal(i));
    return;
  }
  float values[kRunLength];
  for (int64_t i = 0; i < run.count; ++i)
    values[i] = static_cast<float>(getTotal(i));
  if constexpr (kIsQuantized) {
    const runtime::Quantization &weights = call.inputs[1].quantization;
    float inputScale = getScale(call.inputs[0]);
    float outputScale = getScale(call.outputs[0]);
    for (int64_t i = 0; i < run.count; ++i) {
      float scale = weights.scales[weights.axis == -1 ? 0 : firstChannel + i];
      values[i] *= getProductRescale(inputScale, scale, outputScale);
    }
  }
  storeCentered(call.outputs[0], run, values);
}

/// Up to kTileRows rows of a product, and where their weights and results lie.
struct RowBlock {
  int64_t rows;
  int64_t depth;
  int64_t columns;
  /// The output channel of the first column.
  int64_t firstChannel;
  int64_t weightsOffset;
  int64_t weightsDepthStride;
  int64_t weightsColumnStride;
  int64_t outputOffset;
  int64_t outputRowStride;
};

/// The width is fixed so that the partial sums stay in vector registers.
template <typename P>
void accumulateRow(const typename P::Value *row,
                   const typename P::Value (*weights)[kTileColumns],
                   int64_t depth, typename P::Sum *sums) {
  using Partial = typename P::Partial;
  Partial partials[kTileColumns] = {};
  auto multiply = [&](int64_t k, int64_t column) {
    return Partial(row[k]) * Partial(weights[k][column]);
  };
  // In pairs, which suits the multiply-add instructions for 16-bit values.
  for (int64_t k = 0; k + 1 < depth; k += 2)
    for (int64_t column = 0; column < kTileColumns; ++column)
      partials[column] += multiply(k, column) + multiply(k + 1, column);
  if (depth % 2 != 0)
    for (int64_t column = 0; column < kTileColumns; ++column)
      partials[column] += multiply(depth - 1, column);
  for (int64_t column = 0; column < kTileColumns; ++column)
    sums[column] += partials[column];
}

/// `loadRows(first, count, rows)` stages the block's centered inputs for the
/// depths [first, first + count).
template <typename P, typename LoadRows>
void multiplyBlock(const KernelCall &call, const RowBlock &block,
                   LoadRows loadRows) {
  typename P::Value rows[kTileRows][kTileDepth];
  typename P::Value weights[kTileDepth][kTileColumns];
  forEachPiece<kTileColumns>(block.columns, [&](int64_t column, int64_t width) {
    int64_t channel = block.firstChannel + column;
    typename P::Sum sums[kTileRows][kTileColumns] = {};
    forEachPiece<kTileDepth>(block.depth, [&](int64_t first, int64_t depth) {
      loadRows(first, depth, rows);
      for (int64_t k = 0; k < depth; ++k) {
        int64_t offset = block.weightsOffset +
                         (first + k) * block.weightsDepthStride +
                         column * block.weightsColumnStride;
        loadWeights(call.inputs[1], {offset, width, block.weightsColumnStride},
                    channel, weights[k]);
        std::fill(weights[k] + width, weights[k] + kTileColumns, 0);
      }
      for (int64_t row = 0; row < block.rows; ++row)
        accumulateRow<P>(rows[row], weights, depth, sums[row]);
    });
    for (int64_t row = 0; row < block.rows; ++row) {
      int64_t offset = block.outputOffset + row * block.outputRowStride;
      storeSums(call, {offset + column, width}, channel, sums[row]);
    }
  });
}

} // namespace precast::kernels

#endif // PRECAST_RUNTIME_KERNELS_CONTRACTION_H
