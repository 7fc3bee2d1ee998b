// Transposes, slices, broadcasts and concatenations, as copies between strided
// layouts.

#include "compiler/backends/cpu/kernels/Fusions.h"
#include "compiler/backends/cpu/kernels/Generators.h"
#include "compiler/backends/cpu/kernels/KernelBuilder.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::precast::cpu {

using graph::Extent;
using graph::Extents;

/// A scattered innermost axis up to this long is unrolled.
static constexpr int64_t kMaxUnrolledExtent = 4;

namespace {
struct CopyAxis {
  Extent extent;
  Extent sourceStride;
  Extent destinationStride;
};

/// Moves a box of elements from one tensor to the result.
struct StridedCopy {
  Value source;
  Extent sourceOffset = 0;
  Extent destinationOffset = 0;
  SmallVector<CopyAxis> axes = {};
};
} // namespace

static Extents getStrides(Value tensor) {
  Extents shape = graph::getExtents(tensor), strides;
  for (size_t axis = 1; axis <= shape.size(); ++axis)
    strides.push_back(shape.drop_front(axis).getProduct());
  return strides;
}

/// Drops axes of extent 1 and merges those that continue each other, leaving at
/// least one.
static SmallVector<CopyAxis> makeAxes(const Extents &extents,
                                      const Extents &sourceStrides,
                                      const Extents &destinationStrides) {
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
  Extents shape = graph::getExtents(op->getResult(0));
  Extents destination = getStrides(op->getResult(0));
  if (auto concat = dyn_cast<graph::ConcatOp>(op)) {
    Extent offset;
    return llvm::map_to_vector(concat.getInputs(), [&](Value input) {
      Extents part = graph::getExtents(input);
      StridedCopy copy{input, 0, offset,
                       makeAxes(part, getStrides(input), destination)};
      offset = offset + part[concat.getAxis()] * destination[concat.getAxis()];
      return copy;
    });
  }

  StridedCopy copy{op->getOperand(0)};
  Extents source = getStrides(copy.source);
  if (auto slice = dyn_cast<graph::SliceOp>(op)) {
    for (auto [stride, start, step, extent] :
         llvm::zip(source, slice.getStarts(), slice.getSteps(), shape)) {
      copy.sourceOffset = copy.sourceOffset + stride * start;
      stride = stride * (extent.getMax() > 1 ? step : 1);
    }
  } else if (isa<graph::BroadcastOp>(op)) {
    for (auto [stride, extent] :
         llvm::zip(source, graph::getShape(copy.source)))
      stride = stride * (extent > 1);
  } else {
    source = applyPermutation(ArrayRef<Extent>(source),
                              cast<graph::TransposeOp>(op).getPermutation());
  }
  copy.axes = makeAxes(shape, source, destination);
  return {copy};
}

/// Stores `columns`, which are vectors, as rows that lie `pitch` apart.
static void storeTransposed(KernelBuilder &kernel, SmallVector<Value> columns,
                            const Index &target, const Index &pitch) {
  int64_t rows = cast<VectorType>(columns.front().getType()).getNumElements();
  int64_t width = columns.size(), side = kernel.getTarget().getLanes();
  // A few channels become one run of pixels.
  if (pitch.is(width) && width <= kMaxUnrolledExtent) {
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
                          CopyAxis across, const Range &range, Index source,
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
                         [&](const Index &column, int64_t columns) {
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
                     ArrayRef<CopyAxis> axes, const Range &range, Index source,
                     Index destination, int64_t vectorWidth) {
  const CopyAxis &axis = axes.front();
  if (isTranspose(axes))
    return emitTranspose(kernel, buffer, axis, axes[1], range, source,
                         destination);
  auto copyAt = [&](const Index &position, int64_t width) {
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
  if (axes.size() == 1 && !axis.extent.varies() &&
      axis.extent.getMax() <= kMaxUnrolledExtent) {
    for (int64_t position : llvm::seq(axis.extent.getMax()))
      copyAt(position, 1);
    return;
  }
  kernel.loop(range, 1, [&](const Index &position) { copyAt(position, 1); });
}

namespace {
/// The work items of a copy: blocks of one axis, for each position on those
/// before it.
class CopyItems {
public:
  CopyItems(KernelBuilder &kernel, const StridedCopy &copy)
      : kernel(kernel), copy(copy),
        vectorWidth(kernel.getTarget().getWidth(
            graph::getElementBytes(graph::getElementType(copy.source)))) {
    // An axis that varies may be too short to share out.
    inner = ArrayRef(copy.axes);
    while (inner.size() > 2 && inner.front().extent.varies())
      inner = inner.drop_front();
    outer = ArrayRef(copy.axes).drop_back(inner.size());
    int64_t elements = 1;
    for (const CopyAxis &axis : inner.drop_front())
      elements *= axis.extent.getMax();
    blocks =
        Blocking::balance(inner.front().extent, kElementsPerItem / elements,
                          inner.size() == 1    ? vectorWidth
                          : isTranspose(inner) ? kernel.getTarget().getLanes()
                                               : 1);
  }

  Index getCount() const {
    Index count = blocks.getCount();
    for (const CopyAxis &axis : outer)
      count = count * axis.extent;
    return count;
  }

  void emit(const Index &item) const {
    Index source = copy.sourceOffset, destination = copy.destinationOffset;
    Range block =
        blocks.getBlock(outer.empty() ? item : item % blocks.getCount());
    Index rest = outer.empty() ? 0 : item / blocks.getCount();
    for (const CopyAxis &axis : llvm::reverse(outer)) {
      source = source + rest % axis.extent * axis.sourceStride;
      destination = destination + rest % axis.extent * axis.destinationStride;
      rest = rest / axis.extent;
    }
    emitCopy(kernel, kernel.getInput(copy.source), inner, block, source,
             destination, vectorWidth);
  }

private:
  KernelBuilder &kernel;
  const StridedCopy &copy;
  int64_t vectorWidth;
  ArrayRef<CopyAxis> outer, inner;
  Blocking blocks{};
};
} // namespace

void generateCopy(KernelBuilder &kernel, graph::FusionOp fusion) {
  SmallVector<StridedCopy> copies = describe(getAnchor(fusion));
  SmallVector<CopyItems, 1> parts;
  Index items;
  for (const StridedCopy &copy : copies)
    items = items + parts.emplace_back(kernel, copy).getCount();
  kernel.forEachItem(items, [&](Index item) {
    for (const CopyItems &part : parts) {
      kernel.when(
          kernel.compare(arith::CmpIPredicate::ult, item, part.getCount()),
          [&] { part.emit(item); });
      item = item - part.getCount();
    }
  });
}

} // namespace mlir::precast::cpu
