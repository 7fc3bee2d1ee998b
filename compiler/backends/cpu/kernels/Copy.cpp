// Transposes, slices, broadcasts and concatenations, as copies between strided
// layouts.

#include "compiler/backends/cpu/kernels/Epilogue.h"
#include "compiler/backends/cpu/kernels/Generators.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::precast::cpu {

/// A scattered innermost axis up to this long is unrolled.
static constexpr int64_t kMaxUnrolledExtent = 4;

namespace {
struct CopyAxis {
  int64_t extent;
  int64_t sourceStride;
  int64_t destinationStride;
};

/// Moves a box of elements from one tensor to the result.
struct StridedCopy {
  Value source;
  int64_t sourceOffset = 0;
  int64_t destinationOffset = 0;
  SmallVector<CopyAxis> axes = {};
};
} // namespace

/// Drops axes of extent 1 and merges those that continue each other, leaving at
/// least one.
static SmallVector<CopyAxis> makeAxes(ArrayRef<int64_t> extents,
                                      ArrayRef<int64_t> sourceStrides,
                                      ArrayRef<int64_t> destinationStrides) {
  SmallVector<CopyAxis> axes;
  for (auto [extent, source, destination] :
       llvm::zip(extents, sourceStrides, destinationStrides)) {
    if (extent == 1)
      continue;
    if (!axes.empty() && axes.back().sourceStride == source * extent &&
        axes.back().destinationStride == destination * extent)
      axes.back() = {axes.back().extent * extent, source, destination};
    else
      axes.push_back({extent, source, destination});
  }
  if (axes.empty())
    axes.push_back({1, 1, 1});
  return axes;
}

static SmallVector<StridedCopy> describe(Operation *op) {
  ArrayRef<int64_t> shape = graph::getShape(op->getResult(0));
  SmallVector<int64_t> destination = computeStrides(shape);
  if (auto concat = dyn_cast<graph::ConcatOp>(op)) {
    int64_t offset = 0;
    return llvm::map_to_vector(concat.getInputs(), [&](Value input) {
      ArrayRef<int64_t> part = graph::getShape(input);
      StridedCopy copy{input, 0, offset,
                       makeAxes(part, computeStrides(part), destination)};
      offset += part[concat.getAxis()] * destination[concat.getAxis()];
      return copy;
    });
  }

  StridedCopy copy{op->getOperand(0)};
  SmallVector<int64_t> source = computeStrides(graph::getShape(copy.source));
  if (auto slice = dyn_cast<graph::SliceOp>(op)) {
    copy.sourceOffset = linearize(slice.getStarts(), source);
    for (auto [stride, step, extent] :
         llvm::zip(source, slice.getSteps(), shape))
      stride *= extent > 1 ? step : 1;
  } else if (isa<graph::BroadcastOp>(op)) {
    for (auto [stride, extent] :
         llvm::zip(source, graph::getShape(copy.source)))
      stride *= extent > 1;
  } else {
    source =
        applyPermutation(source, cast<graph::TransposeOp>(op).getPermutation());
  }
  copy.axes = makeAxes(shape, source, destination);
  return {copy};
}

/// Stores `columns`, which are vectors, as rows that lie `pitch` apart.
static void storeTransposed(KernelBuilder &kernel, SmallVector<Value> columns,
                            Index target, int64_t pitch) {
  int64_t rows = cast<VectorType>(columns.front().getType()).getNumElements();
  int64_t width = columns.size(), side = kernel.getTarget().getLanes();
  // A few channels become one run of pixels.
  if (width == pitch && width <= kMaxUnrolledExtent) {
    Value all = kernel.concatenate(columns);
    auto order =
        llvm::map_to_vector(llvm::seq(rows * width), [&](int64_t index) {
          return index % width * rows + index / width;
        });
    return kernel.store(vector::ShuffleOp::create(kernel, all, all, order),
                        kernel.getOutput(), target);
  }
  for (Value &vector : columns)
    vector = kernel.resize(vector, side);
  columns.resize(side, columns.back());
  SmallVector<Value> square = kernel.transpose(columns);
  for (int64_t row : llvm::seq(rows))
    kernel.store(kernel.resize(square[row], width), kernel.getOutput(),
                 target + row * pitch);
}

/// The first axis of a transpose is contiguous in the source, and the last in
/// the result. It goes by blocks that are shuffled in registers.
static void emitTranspose(KernelBuilder &kernel, Value buffer, CopyAxis along,
                          CopyAxis across, Range range, Index source,
                          Index destination) {
  auto emitBlock = [&](Index row, int64_t rows, Index column, int64_t columns) {
    auto loaded = llvm::map_to_vector(llvm::seq(columns), [&](int64_t index) {
      return kernel.load(
          buffer, source + row + (column + index) * across.sourceStride, rows);
    });
    storeTransposed(kernel, loaded,
                    destination + row * along.destinationStride + column,
                    along.destinationStride);
  };
  int64_t side = kernel.getTarget().getLanes();
  kernel.forEachVector(range, along.extent, side, [&](Index row, int64_t rows) {
    kernel.forEachVector({0, across.extent}, across.extent, side,
                         [&](Index column, int64_t columns) {
                           emitBlock(row, rows, column, columns);
                         });
  });
}

static bool isTranspose(ArrayRef<CopyAxis> axes) {
  return axes.size() == 2 && axes[0].sourceStride == 1 &&
         axes[1].destinationStride == 1;
}

/// Copies `range` of the first of `axes`, and all of the others.
static void emitCopy(KernelBuilder &kernel, Value buffer,
                     ArrayRef<CopyAxis> axes, Range range, Index source,
                     Index destination, int64_t vectorWidth) {
  const CopyAxis &axis = axes.front();
  if (isTranspose(axes))
    return emitTranspose(kernel, buffer, axis, axes[1], range, source,
                         destination);
  auto copyAt = [&](Index position, int64_t width) {
    Index from = source + position * axis.sourceStride;
    Index to = destination + position * axis.destinationStride;
    if (axes.size() == 1)
      return kernel.store(kernel.load(buffer, from, width), kernel.getOutput(),
                          to);
    emitCopy(kernel, buffer, axes.drop_front(), {0, axes[1].extent}, from, to,
             vectorWidth);
  };
  if (axes.size() == 1 && axis.sourceStride == 1 && axis.destinationStride == 1)
    return kernel.forEachVector(range, axis.extent, vectorWidth, copyAt);
  if (axes.size() == 1 && axis.extent <= kMaxUnrolledExtent) {
    for (int64_t position = 0; position < axis.extent; ++position)
      copyAt(position, 1);
    return;
  }
  kernel.loop(range, 1, [&](Index position) { copyAt(position, 1); });
}

void generateCopy(KernelBuilder &kernel, graph::FusionOp fusion) {
  int64_t vectorWidth = kernel.getTarget().getWidth(
      graph::getElementBytes(graph::getElementType(fusion.getResult(0))));
  SmallVector<StridedCopy> copies = describe(getAnchor(fusion));

  // Each copy divides its outermost axis, and their items follow one another.
  SmallVector<Blocking> blockings;
  int64_t items = 0;
  for (const StridedCopy &copy : copies) {
    int64_t inner = 1;
    for (const CopyAxis &axis : llvm::drop_begin(copy.axes))
      inner *= axis.extent;
    blockings.push_back(Blocking::balance(
        copy.axes.front().extent, kElementsPerItem / inner,
        inner == 1               ? vectorWidth
        : isTranspose(copy.axes) ? kernel.getTarget().getLanes()
                                 : 1));
    items += blockings.back().getCount();
  }

  kernel.forEachItem(items, [&](Index item) {
    for (size_t index = 0; index < copies.size(); ++index) {
      const StridedCopy &copy = copies[index];
      const Blocking &blocks = blockings[index];
      kernel.when(
          kernel.compare(arith::CmpIPredicate::ult, item, blocks.getCount()),
          [&] {
            emitCopy(kernel, kernel.getInput(copy.source), copy.axes,
                     blocks.getBlock(item), copy.sourceOffset,
                     copy.destinationOffset, vectorWidth);
          });
      item = item - blocks.getCount();
    }
  });
}

} // namespace mlir::precast::cpu
