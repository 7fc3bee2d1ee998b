#include "compiler/partition/Passes.h"
#include "compiler/place/Passes.h"
#include "mlir/Pass/PassManager.h"

namespace mlir::precast {

void buildFinalPlacementPipeline(OpPassManager &passes,
                                 StringRef requiredBackend) {
  // Quantizing has added ops and changed types since they were first placed.
  PlacePassOptions options;
  options.ignoreCosts = !requiredBackend.empty();
  passes.addPass(createPlacePass(options));
  if (!requiredBackend.empty())
    passes.addPass(createRequireDelegationPass({requiredBackend.str()}));
}

void buildGroupingPipeline(OpPassManager &passes) {
  passes.addPass(createCountMultipliesPass());
  passes.addPass(createFormPartitionsPass());
}

void buildPartitionPipeline(OpPassManager &passes) {
  buildFinalPlacementPipeline(passes);
  buildGroupingPipeline(passes);
}

} // namespace mlir::precast
