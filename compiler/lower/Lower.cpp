#include "compiler/backends/Backend.h"
#include "compiler/lower/Passes.h"

namespace mlir::precast {

#define GEN_PASS_DEF_LOWERPASS
#include "compiler/lower/Passes.h.inc"

namespace {
struct LowerPass : impl::LowerPassBase<LowerPass> {
  void getDependentDialects(DialectRegistry &registry) const override {
    addBackendDialects(registry);
  }

  void runOnOperation() override {
    ModuleOp module = getOperation();
    auto backends = createBackends(module);
    if (failed(backends))
      return signalPassFailure();

    for (const auto &[name, backend] : *backends) {
      if (getPartitions(module, name).empty())
        continue;
      OpPassManager passes(ModuleOp::getOperationName());
      backend->buildLoweringPipeline(passes);
      if (failed(runPipeline(passes, module)))
        return signalPassFailure();
    }
  }
};
} // namespace

} // namespace mlir::precast
