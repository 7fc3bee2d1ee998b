#include "runtime/kernels/Checks.h"
#include "runtime/kernels/Combine.h"
#include "runtime/kernels/Contraction.h"
#include "runtime/kernels/Kernels.h"
#include "runtime/kernels/LoopNest.h"

namespace precast::kernels {
namespace {

/// Which axes of the operands play which part, given the transpose flags.
struct Axes {
  explicit Axes(const KernelCall &call) {
    uint32_t last = call.outputs[0].rank - 1;
    lhsRows = call.ints[0] != 0 ? last : last - 1;
    lhsDepth = call.ints[0] != 0 ? last - 1 : last;
    rhsDepth = call.ints[1] != 0 ? last : last - 1;
    rhsColumns = call.ints[1] != 0 ? last - 1 : last;
  }

  uint32_t lhsRows;
  uint32_t lhsDepth;
  uint32_t rhsDepth;
  uint32_t rhsColumns;
};

/// Whether this is a product of f64, or of integers with no encoding.
bool isOfPlainNumbers(const KernelCall &call) {
  return !call.inputs[0].isQuantized() &&
         call.inputs[0].type != ElementType::F32;
}

Status checkMatmul(const KernelCall &call) {
  PRECAST_RETURN_IF_ERROR(checkSignature(call, {2, 3, 2}));
  const Tensor &lhs = call.inputs[0];
  const Tensor &rhs = call.inputs[1];
  const Tensor &output = call.outputs[0];
  if (output.rank < 2)
    return invalid("the output must have rank 2 or more, found shape {}",
                   output.getShape());
  PRECAST_RETURN_IF_ERROR(checkBroadcast(lhs, rhs, output, output.rank - 2));
  Axes axes(call);
  int64_t depth = lhs.extents[axes.lhsDepth];
  if (rhs.extents[axes.rhsDepth] != depth ||
      lhs.extents[axes.lhsRows] != output.extents[output.rank - 2] ||
      rhs.extents[axes.rhsColumns] != output.extents[output.rank - 1])
    return invalid("shapes {} and {}, transposed {}, do not multiply to {}",
                   lhs.getShape(), rhs.getShape(), call.ints,
                   output.getShape());
  if (!isOfPlainNumbers(call))
    return checkContraction(call, axes.rhsColumns, depth);
  if (call.inputs.size() > 2)
    return invalid("only float32 and quantized values take a bias");
  PRECAST_RETURN_IF_ERROR(checkPlainNumbers(lhs, output));
  return checkPlainNumbers(rhs, output);
}

/// The offsets of each matrix in the two inputs and the output.
LoopNest<3> getBatches(const KernelCall &call) {
  const Tensor &output = call.outputs[0];
  Strides lhsStrides = getBroadcastStrides(call.inputs[0]);
  Strides rhsStrides = getBroadcastStrides(call.inputs[1]);
  Strides outputStrides = getBroadcastStrides(output);
  LoopNest<3> batches;
  for (size_t axis = 0; axis + 2 < output.rank; ++axis)
    batches.addLoop(output.extents[axis],
                    {lhsStrides[axis], rhsStrides[axis], outputStrides[axis]});
  return batches;
}

/// Sums in the type itself, so integers wrap.
template <typename T>
void multiplyPlainNumbers(const KernelCall &call) {
  const Tensor &lhs = call.inputs[0];
  const Tensor &rhs = call.inputs[1];
  Axes axes(call);
  Strides lhsStrides = getBroadcastStrides(lhs);
  Strides rhsStrides = getBroadcastStrides(rhs);
  int64_t columns = rhs.extents[axes.rhsColumns];
  int64_t columnStride = rhsStrides[axes.rhsColumns];
  getBatches(call).forEach([&](const LoopNest<3>::Offsets &batch) {
    for (int64_t row = 0; row < lhs.extents[axes.lhsRows]; ++row) {
      T *sums = getData<T>(call.outputs[0]) + batch[2] + row * columns;
      std::fill_n(sums, columns, 0);
      for (int64_t k = 0; k < lhs.extents[axes.lhsDepth]; ++k) {
        Wrapping<T> factor =
            getData<T>(lhs)[batch[0] + row * lhsStrides[axes.lhsRows] +
                            k * lhsStrides[axes.lhsDepth]];
        const T *terms =
            getData<T>(rhs) + batch[1] + k * rhsStrides[axes.rhsDepth];
        for (int64_t column = 0; column < columns; ++column)
          sums[column] = static_cast<T>(sums[column] +
                                        factor * terms[column * columnStride]);
      }
    }
  });
}

template <typename P>
void multiplyMatrices(const KernelCall &call) {
  const Tensor &lhs = call.inputs[0];
  const Tensor &output = call.outputs[0];
  Axes axes(call);
  Strides lhsStrides = getBroadcastStrides(lhs);
  Strides rhsStrides = getBroadcastStrides(call.inputs[1]);

  RowBlock block = {};
  block.depth = lhs.extents[axes.lhsDepth];
  block.columns = block.outputRowStride = output.extents[output.rank - 1];
  block.weightsDepthStride = rhsStrides[axes.rhsDepth];
  block.weightsColumnStride = rhsStrides[axes.rhsColumns];
  int64_t rowCount = lhs.extents[axes.lhsRows];
  int64_t rowStride = lhsStrides[axes.lhsRows];
  int64_t depthStride = lhsStrides[axes.lhsDepth];

  getBatches(call).forEach([&](const LoopNest<3>::Offsets &batch) {
    forEachPiece<kTileRows>(rowCount, [&](int64_t firstRow, int64_t count) {
      block.rows = count;
      block.weightsOffset = batch[1];
      block.outputOffset = batch[2] + firstRow * block.columns;
      multiplyBlock<P>(
          call, block, [&](int64_t first, int64_t depth, auto *rows) {
            int64_t offset =
                batch[0] + firstRow * rowStride + first * depthStride;
            for (int64_t row = 0; row < count; ++row)
              loadCentered(lhs, {offset + row * rowStride, depth, depthStride},
                           getZeroPoint(lhs), rows[row]);
          });
    });
  });
}

Status runMatMul(const KernelCall &call) {
  const Tensor &output = call.outputs[0];
  if (getElementCount(output) == 0)
    return {};
  if (isOfPlainNumbers(call) && output.type == ElementType::F64)
    multiplyPlainNumbers<double>(call);
  else if (isOfPlainNumbers(call))
    visitBits(output.type,
              [&](auto bits) { multiplyPlainNumbers<decltype(bits)>(call); });
  else
    visitPrecision(call, [&](auto precision) {
      multiplyMatrices<decltype(precision)>(call);
    });
  return {};
}

} // namespace

const runtime::Kernel kMatmul = {"matmul", checkMatmul, runMatMul};

} // namespace precast::kernels
