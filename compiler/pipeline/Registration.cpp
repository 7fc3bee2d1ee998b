#include "compiler/pipeline/Registration.h"

#include "compiler/backends/Backend.h"
#include "compiler/backends/cpu/Passes.h"
#include "compiler/backends/qnn/Passes.h"
#include "compiler/emit/Passes.h"
#include "compiler/lower/Passes.h"
#include "compiler/partition/Passes.h"
#include "compiler/place/Passes.h"
#include "compiler/plan/Passes.h"
#include "compiler/ports/Passes.h"
#include "compiler/quantize/Passes.h"
#include "compiler/simplify/Passes.h"
#include "mlir/Dialect/Quant/IR/Quant.h"
#include "mlir/Pass/PassRegistry.h"

namespace mlir::precast {

namespace {
struct QuantizeOptions : PassPipelineOptions<QuantizeOptions> {
  Option<std::string> calibration{*this, "calibration",
                                  llvm::cl::desc("A folder of .npz samples")};
};
} // namespace

/// The other stages are single passes.
static void registerPipelines() {
  PassPipelineRegistration<>("precast-simplify",
                             "Cancels transposes and folds constants",
                             buildSimplifyPipeline);
  PassPipelineRegistration<QuantizeOptions>(
      "precast-quantize", "Calibrates, and turns float ops into integer ops",
      [](OpPassManager &passes, const QuantizeOptions &options) {
        buildQuantizePipeline(passes, {options.calibration});
      });
  PassPipelineRegistration<>(
      "precast-partition", "Settles placement and forms partitions",
      [](OpPassManager &passes) { buildPartitionPipeline(passes); });
  PassPipelineRegistration<>("precast-plan",
                             "Turns tensors into buffers and places them",
                             buildPlanPipeline);
}

void registerCompiler() {
  [[maybe_unused]] static const bool isRegistered = [] {
    cpu::registerBackend();
    qnn::registerBackend();

    registerSimplifyPasses();
    registerPlacePasses();
    registerQuantizePasses();
    registerPortsPasses();
    registerPartitionPasses();
    registerLowerPasses();
    registerPlanPasses();
    registerEmitPasses();
    registerPipelines();
    return true;
  }();
}

void addDialects(DialectRegistry &registry) {
  registry.insert<func::FuncDialect, graph::GraphDialect,
                  program::ProgramDialect, quant::QuantDialect>();
  addBackendDialects(registry);
}

} // namespace mlir::precast
