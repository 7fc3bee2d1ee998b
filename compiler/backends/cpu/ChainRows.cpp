#include "compiler/backends/cpu/Passes.h"
#include "compiler/backends/cpu/kernels/Fusions.h"
#include "compiler/backends/cpu/kernels/Geometry.h"

namespace mlir::precast::cpu {

#define GEN_PASS_DEF_CHAINROWSPASS
#include "compiler/backends/cpu/Passes.h.inc"

/// Each thread starts its share by computing a whole window's rows, so the
/// image must be several windows high.
static constexpr int64_t kMinWindows = 8;

/// Whether the result is too large for the cache, while what it takes to make a
/// row of it is not.
static bool gainsByRows(graph::FusionOp producer, const Axis &window,
                        int64_t cacheBytes) {
  ArrayRef<int64_t> shape = graph::getShape(producer.getResult(0));
  int64_t rowBytes = llvm::product_of(shape.take_back(2)) * sizeof(float);
  int64_t weightBytes = graph::getByteSize(
      graph::getTensorType(getAnchor(producer)->getOperand(1)));
  int64_t rows = window.input.getMax();
  return rows >= kMinWindows * window.getSpan() &&
         rows * rowBytes > cacheBytes &&
         window.getSpan() * rowBytes + weightBytes <= cacheBytes;
}

namespace {
struct ChainRowsPass : impl::ChainRowsPassBase<ChainRowsPass> {
  using ChainRowsPassBase::ChainRowsPassBase;

  void runOnOperation() override {
    getOperation().walk([&](graph::FusionOp user) {
      auto conv = dyn_cast_or_null<graph::ConvOp>(getAnchor(user));
      auto producer =
          conv ? conv.getInput().getDefiningOp<graph::FusionOp>() : nullptr;
      if (!producer || producer->getBlock() != user->getBlock() ||
          !canChainRows(producer, user) ||
          !gainsByRows(producer, Geometry::get(conv)->height, cacheBytes))
        return;
      producer->moveBefore(&user.getBody()->front());
      user->setLoc(
          FusedLoc::get(&getContext(), {producer.getLoc(), user.getLoc()}));
    });
  }
};
} // namespace

} // namespace mlir::precast::cpu
