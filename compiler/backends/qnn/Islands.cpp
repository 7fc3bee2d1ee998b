#include "compiler/backends/qnn/Islands.h"

#include "compiler/backends/qnn/OpSupport.h"

namespace mlir::precast::qnn {

static bool onlyRearranges(Operation *op) {
  return isa<graph::ConcatOp, graph::DequantizeOp, graph::PadOp,
             graph::QuantizeOp, graph::ReshapeOp, graph::SliceOp,
             graph::TransposeOp>(op);
}

static SmallVector<Operation *> getNeighbors(Operation *op) {
  auto neighbors = llvm::to_vector(op->getUsers());
  for (Value operand : op->getOperands())
    neighbors.push_back(operand.getDefiningOp());
  llvm::erase_if(neighbors, [](Operation *neighbor) {
    return !isa_and_present<graph::KernelOp>(neighbor);
  });
  return neighbors;
}

bool isOnIdleIsland(Operation *op, const Soc &soc) {
  llvm::SetVector<Operation *> island;
  island.insert(op);
  bool isCutOff = false;
  for (size_t index = 0; index < island.size(); ++index) {
    if (!onlyRearranges(island[index]))
      return false;
    for (Operation *neighbor : getNeighbors(island[index]))
      if (checkSupport(neighbor, soc))
        isCutOff = true;
      else
        island.insert(neighbor);
  }
  return isCutOff;
}

} // namespace mlir::precast::qnn
