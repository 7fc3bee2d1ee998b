#include "compiler/backends/cpu/kernels/BlockedFilter.h"

#include "dialects/graph/Constants.h"

namespace mlir::precast::cpu {

using namespace graph;

DequantizeBlocksOp findBlockedFilter(Operation *op) {
  if (!isa<ConvOp>(op))
    return nullptr;
  Value real = op->getOperand(1);
  // The importer gives a filter with one spatial axis a height of one.
  if (auto reshape = real.getDefiningOp<ReshapeOp>();
      reshape && getShape(real).size() == 4 &&
      getShape(reshape.getInput()) == getShape(real).drop_front())
    real = reshape.getInput();
  auto filter = real.getDefiningOp<DequantizeBlocksOp>();
  // Wider integers would round before their zero point is subtracted.
  if (!filter || !llvm::all_of(filter->getOperands(), getConstantAttr) ||
      getElementBytes(getElementType(filter.getInput())) > 2)
    return nullptr;
  return filter;
}

Value spreadOverBlocks(graph::Builder &builder, DequantizeBlocksOp filter,
                       Value perBlock, int64_t axis) {
  int64_t size = filter.getBlock()[axis], extent = getShape(filter)[axis];
  if (size == 1)
    return perBlock;
  auto owners = llvm::map_to_vector(
      llvm::seq(extent), [&](int64_t index) { return index / size; });
  return builder.create<GatherOp>(perBlock, builder.indices(owners, extent),
                                  axis);
}

Value decodeWhole(graph::Builder &builder, DequantizeBlocksOp filter) {
  auto toFloats = [&](Value stored) {
    return builder.convert<CastOp>(stored, builder.getOpBuilder().getF32Type());
  };
  auto spread = [&](Value perBlock) {
    for (int64_t axis : llvm::seq(filter.getType().getRank()))
      perBlock = spreadOverBlocks(builder, filter, perBlock, axis);
    return perBlock;
  };
  Value values = toFloats(filter.getInput());
  if (Value zeroPoints = filter.getZeroPoints())
    values = builder.binary<SubOp>(values, spread(toFloats(zeroPoints)));
  return builder.binary<MulOp>(values, spread(filter.getScales()));
}

} // namespace mlir::precast::cpu
