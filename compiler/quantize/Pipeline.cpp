#include "compiler/quantize/Passes.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"

namespace mlir::precast {

void buildQuantizePipeline(OpPassManager &passes,
                           const SampleOptions &samples) {
  passes.addPass(createCalibratePass(samples));
  passes.addPass(createApplyEncodingsPass());
  passes.addPass(createCanonicalizerPass());
  passes.addPass(createCSEPass());
}

} // namespace mlir::precast
