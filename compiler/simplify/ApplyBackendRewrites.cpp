#include "compiler/backends/Backend.h"
#include "compiler/simplify/Passes.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace mlir::precast {

#define GEN_PASS_DEF_APPLYBACKENDREWRITESPASS
#include "compiler/simplify/Passes.h.inc"

namespace {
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
    for (RegisteredOperationName op : context->getRegisteredOperationsByDialect(
             graph::GraphDialect::getDialectNamespace()))
      op.getCanonicalizationPatterns(patterns, context);

    FrozenRewritePatternSet frozen(std::move(patterns));
    for (auto method : getOperation().getOps<func::FuncOp>())
      if (failed(applyPatternsGreedily(method, frozen))) {
        method.emitError("the backends' rewrites undo one another");
        return signalPassFailure();
      }
  }
};
} // namespace

} // namespace mlir::precast
