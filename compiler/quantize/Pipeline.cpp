#include "compiler/quantize/Passes.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"

namespace mlir::precast {

void buildQuantizePipeline(OpPassManager &passes, StringRef calibrationPath) {
  passes.addPass(createCalibratePass({calibrationPath.str()}));
  passes.addPass(createApplyEncodingsPass());
  passes.addPass(createCanonicalizerPass());
  passes.addPass(createCSEPass());
}

} // namespace mlir::precast
