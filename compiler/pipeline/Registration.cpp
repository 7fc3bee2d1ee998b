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

/// The other stages are single passes, or two for `ports`.
static void registerPipelines() {
  PassPipelineRegistration<>("precast-simplify",
                             "Cancels transposes and folds constants",
                             buildSimplifyPipeline);
  PassPipelineRegistration<>("precast-partition",
                             "Settles placement and forms partitions",
                             buildPartitionPipeline);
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

// With threads, the names of resources would depend on timing.
UserContext::UserContext(raw_ostream &diagnostics)
    : context(MLIRContext::Threading::DISABLED),
      handler(&context, diagnostics) {
  registerCompiler();
  DialectRegistry registry;
  addDialects(registry);
  context.appendDialectRegistry(registry);
  context.loadDialect<graph::GraphDialect>();
}

} // namespace mlir::precast
