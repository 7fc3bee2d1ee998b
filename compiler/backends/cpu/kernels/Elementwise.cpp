// A fusion of pointwise ops alone: loops around its epilogue.

#include "compiler/backends/cpu/kernels/Epilogue.h"
#include "compiler/backends/cpu/kernels/Generators.h"

namespace mlir::precast::cpu {

static constexpr int64_t kElementwiseVectors = 2;

/// The most trailing axes along which every operand is whole or a single value.
static size_t countColumnAxes(graph::FusionOp fusion) {
  ArrayRef<int64_t> shape = graph::getShape(fusion.getResult(0));
  size_t axes = shape.size();
  for (Operation &op : fusion.getBody()->without_terminator())
    for (Value operand : op.getOperands()) {
      ArrayRef<int64_t> own = graph::getShape(operand);
      while (own.take_back(axes) != shape.take_back(axes) &&
             llvm::product_of(own.take_back(axes)) != 1)
        --axes;
    }
  return axes;
}

void generateElementwise(KernelBuilder &kernel, graph::FusionOp fusion) {
  graph::Extents shape = graph::getExtents(fusion.getResult(0));
  size_t columnAxes = countColumnAxes(fusion);
  Index columns = shape.take_back(columnAxes).getProduct();
  int64_t step = kElementwiseVectors * kernel.getTarget().getLanes();
  Blocking columnBlocks = Blocking::balance(columns, kElementsPerItem, step);
  Blocking rowBlocks =
      Blocking::balance(shape.drop_back(columnAxes).getProduct(),
                        kElementsPerItem / columns.getMax());

  Epilogue epilogue(kernel, fusion, columnAxes);
  Index across = columnBlocks.getCount();
  kernel.forEachItem(rowBlocks.getCount() * across, [&](const Index &item) {
    Range block = columnBlocks.getBlock(item % across);
    kernel.loop(rowBlocks.getBlock(item / across), 1, [&](Index row) {
      kernel.forEachVector(block, columns, step,
                           [&](const Index &column, int64_t width) {
                             epilogue.emit(row, column, width);
                           });
    });
  });
}

} // namespace mlir::precast::cpu
