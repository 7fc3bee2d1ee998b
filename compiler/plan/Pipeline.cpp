#include "compiler/plan/Passes.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"

namespace mlir::precast {

void buildPlanPipeline(OpPassManager &passes) {
  passes.addPass(createConvertToProgramPass());
  OpPassManager &method = passes.nest<program::MethodOp>();
  // Merging blocks would pass buffers as block arguments.
  method.addPass(createCanonicalizerPass(
      GreedyRewriteConfig().setRegionSimplificationLevel(
          GreedySimplifyRegionLevel::Normal)));
  method.addPass(createReuseBuffersPass());
  method.addPass(createAssignOffsetsPass());
}

} // namespace mlir::precast
