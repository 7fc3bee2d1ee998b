// Gathers whose indices are constant, as in resizing, rolling and border
// padding. Those are checked when compiling, so the kernel cannot fail.

#include "compiler/backends/cpu/kernels/Fusions.h"
#include "compiler/backends/cpu/kernels/Generators.h"
#include "compiler/backends/cpu/kernels/KernelBuilder.h"
#include "dialects/graph/Constants.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::precast::cpu {

/// The indices, counted from the start of the axis. Nothing unless they are
/// constant and in range.
static std::optional<SmallVector<int64_t>> getPositions(graph::GatherOp op) {
  FailureOr<graph::ConstantData> data = graph::evaluate(op.getIndices());
  if (failed(data))
    return std::nullopt;
  auto positions = graph::getElementType(op.getIndices()).isInteger(64)
                       ? SmallVector<int64_t>(data->getValues<int64_t>())
                       : SmallVector<int64_t>(data->getValues<int32_t>());
  graph::Extent axis = graph::getExtents(op.getInput())[op.getAxis()];
  int64_t extent = axis.getMin();
  for (int64_t &position : positions) {
    if (position < (axis.varies() ? 0 : -extent) || position >= extent)
      return std::nullopt;
    position += position < 0 ? extent : 0;
  }
  return positions;
}

std::optional<std::string> checkGather(graph::GatherOp op) {
  if (graph::isPacked(graph::getElementType(op)))
    return "its elements are packed";
  if (!graph::getConstantAttr(op.getIndices()))
    return "its indices are not constant";
  if (!getPositions(op))
    return graph::varies(op.getInput()) ? "an index may be out of range"
                                        : "an index is out of range";
  return std::nullopt;
}

void generateGather(KernelBuilder &kernel, graph::FusionOp fusion) {
  auto op = cast<graph::GatherOp>(getAnchor(fusion));
  SmallVector<int64_t> positions =
      getPositions(op).value_or(SmallVector<int64_t>());
  graph::Extents shape = graph::getExtents(op.getInput());
  int64_t count = positions.size();
  Index extent = shape[op.getAxis()];
  Index outer = shape.take_front(op.getAxis()).getProduct();
  Index inner = shape.drop_front(op.getAxis() + 1).getProduct();
  int64_t vectorWidth = kernel.getTarget().getWidth(
      graph::getElementBytes(graph::getElementType(op)));

  Value input = kernel.getInput(op.getInput());
  Value table =
      kernel.getInput(kernel.getGraphBuilder().indices(positions, count));
  auto copySlice = [&](const Index &row, const Index &entry) {
    Value position =
        memref::LoadOp::create(kernel, table, entry.materialize(kernel));
    Index picked(
        arith::IndexCastOp::create(kernel, kernel.getIndexType(), position),
        kernel);
    Index from = (row * extent + picked) * inner,
          to = (row * count + entry) * inner;
    kernel.forEachVector({0, inner}, inner, vectorWidth,
                         [&](const Index &offset, int64_t width) {
                           kernel.store(
                               kernel.load(input, from + offset, width),
                               kernel.getOutput(), to + offset);
                         });
  };

  Blocking entries =
      Blocking::balance(count, kElementsPerItem / inner.getMax());
  Blocking rows =
      Blocking::balance(outer, kElementsPerItem / (count * inner.getMax()));
  Index across = entries.getCount();
  kernel.forEachItem(rows.getCount() * across, [&](Index item) {
    kernel.loop(rows.getBlock(item / across), 1, [&](Index row) {
      kernel.loop(entries.getBlock(item % across), 1,
                  [&](const Index &entry) { copySlice(row, entry); });
    });
  });
}

} // namespace mlir::precast::cpu
