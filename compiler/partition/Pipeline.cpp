#include "compiler/partition/Passes.h"
#include "compiler/place/Passes.h"
#include "mlir/Pass/PassManager.h"

namespace mlir::precast {

void buildPartitionPipeline(OpPassManager &passes, StringRef requiredBackend) {
  // Quantizing has added ops and changed types since they were first placed.
  passes.addPass(createPlacePass());
  if (!requiredBackend.empty())
    passes.addPass(createRequireDelegationPass({requiredBackend.str()}));
  passes.addPass(createCountMultipliesPass());
  passes.addPass(createFormPartitionsPass());
}

} // namespace mlir::precast
