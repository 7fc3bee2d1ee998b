#include "compiler/backends/Backend.h"
#include "compiler/simplify/Passes.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace mlir::precast {

#define GEN_PASS_DEF_APPLYBACKENDREWRITESPASS
#include "compiler/simplify/Passes.h.inc"

namespace {
/// While it lives, each op that is pinned to the CPU, or whose extents vary, is
/// replaced by an opaque one, so that no pattern can rewrite it or merge it
/// into a neighbour.
class PinnedOpsHider {
public:
  PinnedOpsHider(func::FuncOp method, ArrayRef<NamedBackend> backends)
      : method(method),
        mark(FlatSymbolRefAttr::get(method.getContext(), "pinned op")) {
    auto delegates =
        llvm::make_filter_range(backends, [](const NamedBackend &each) {
          return !each.backend->isHost();
        });
    method.walk([&](graph::KernelOp op) {
      StringAttr pin = getPin(op);
      if ((!delegates.empty() && graph::hasVaryingTypes(op)) ||
          (pin && llvm::none_of(delegates, [&](const NamedBackend &each) {
             return each.name == pin;
           })))
        hide(op);
    });
  }
  PinnedOpsHider(const PinnedOpsHider &) = delete;

  ~PinnedOpsHider() {
    method.walk([&](graph::DispatchOp standIn) {
      if (standIn.getDelegateAttr() != mark)
        return;
      IRRewriter rewriter(standIn);
      Operation *op = rewriter.insert(hidden[standIn.getEntry()].release());
      op->setOperands(standIn.getInputs());
      rewriter.replaceOp(standIn, op);
    });
  }

private:
  void hide(Operation *op) {
    OpBuilder builder(op);
    op->replaceAllUsesWith(graph::DispatchOp::create(
        builder, op->getLoc(), op->getResultTypes(), mark.getValue(),
        hidden.size(), op->getOperands(),
        /*workspace=*/nullptr, /*reusable=*/nullptr));
    op->dropAllReferences();
    op->remove();
    hidden.emplace_back(op);
  }

  func::FuncOp method;
  FlatSymbolRefAttr mark;
  std::vector<OwningOpRef<Operation *>> hidden;
};

struct ApplyBackendRewritesPass
    : impl::ApplyBackendRewritesPassBase<ApplyBackendRewritesPass> {
  void runOnOperation() override {
    auto backends = createBackends(getOperation());
    if (failed(backends))
      return signalPassFailure();

    MLIRContext *context = &getContext();
    RewritePatternSet patterns(context);
    for (const NamedBackend &each : *backends)
      each.backend->addRewrites(patterns);
    bool hasRewrites = !patterns.getNativePatterns().empty();
    for (RegisteredOperationName op : context->getRegisteredOperationsByDialect(
             graph::GraphDialect::getDialectNamespace()))
      op.getCanonicalizationPatterns(patterns, context);

    FrozenRewritePatternSet frozen(std::move(patterns));
    for (auto method : getOperation().getOps<func::FuncOp>()) {
      PinnedOpsHider hider(method, *backends);
      if (failed(applyPatternsGreedily(method, frozen))) {
        method.emitError(
            "the delegate's rewrites do not settle; compile without "
            "--delegate, or --pin the unusual nodes to cpu");
        return signalPassFailure();
      }
    }

    // The rewrites leave transposes to cancel, and equal ops to merge.
    OpPassManager cleanUp(ModuleOp::getOperationName());
    buildLayoutPipeline(cleanUp.nest<func::FuncOp>());
    if (hasRewrites && failed(runPipeline(cleanUp, getOperation())))
      signalPassFailure();
  }
};
} // namespace

} // namespace mlir::precast
