#include "compiler/simplify/Passes.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"

namespace mlir::precast {

void buildLayoutPipeline(OpPassManager &method) {
  // Before canonicalizing, which turns some transposes into reshapes.
  method.addPass(createSinkTransposesPass());
  method.addPass(createCanonicalizerPass());
  method.addPass(createCSEPass());
}

void buildCommonSimplifyPipeline(OpPassManager &passes) {
  OpPassManager &method = passes.nest<func::FuncOp>();
  method.addPass(createWidenShortFloatsPass());
  buildLayoutPipeline(method);
  method.addPass(createAbsorbConversionsPass());
  method.addPass(createAbsorbWeightsPass());
  method.addPass(createRecomposePass());
  method.addPass(createRecomposeAttentionPass());
  method.addPass(createFoldIntoLinearPass());
}

void buildSimplifyPipeline(OpPassManager &passes) {
  buildCommonSimplifyPipeline(passes);
  passes.addPass(createApplyBackendRewritesPass());
}

} // namespace mlir::precast
