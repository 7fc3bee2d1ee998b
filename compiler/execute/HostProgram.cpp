#include "compiler/execute/HostProgram.h"

#include "compiler/backends/Backend.h"
#include "compiler/backends/cpu/Names.h"
#include "compiler/backends/cpu/Target.h"
#include "compiler/emit/Passes.h"
#include "compiler/lower/Passes.h"
#include "compiler/partition/Passes.h"
#include "compiler/plan/Passes.h"
#include "compiler/support/TemporaryFolder.h"
#include "llvm/Support/Threading.h"

namespace mlir::precast {

static void buildPipeline(OpPassManager &passes, std::string path) {
  buildPartitionPipeline(passes);
  passes.addPass(createLowerPass());
  buildPlanPipeline(passes);
  passes.addPass(createEmitPass({std::move(path)}));
}

void addHostCompilationDialects(DialectRegistry &registry) {
  OpPassManager passes(ModuleOp::getOperationName());
  buildPipeline(passes, "");
  passes.getDependentDialects(registry);
}

std::unique_ptr<runtime::Module> compileForHost(ModuleOp module) {
  MLIRContext *context = module.getContext();
  SmallVector<graph::BackendAttr, 1> backends;
  if (std::string host = cpu::resolveHost("host"); host != "host")
    backends.push_back(
        graph::BackendAttr::get(context, cpu::kBackendName, host));
  setBackends(module, backends);
  // Pins are for the backends of the program itself.
  module.walk([&](Operation *op) {
    if (getPin(op))
      graph::GraphDialect::PinnedAttrHelper(context).removeAttr(op);
  });

  // Through files, whose pages the system can drop when memory is short.
  llvm::Expected<TemporaryFolder> folder = TemporaryFolder::create();
  if (!folder) {
    module.emitError(llvm::toString(folder.takeError()));
    return nullptr;
  }
  std::string path = folder->getFile("host.precast");
  PassManager passes(context);
  buildPipeline(passes, path);
  if (failed(passes.run(module)))
    return nullptr;

  runtime::ModuleOptions options = getHostOptions();
  options.checkWeightsHash = false;
  runtime::Result<runtime::Module> runner =
      runtime::Module::fromFile(path, options);
  if (!runner.ok()) {
    module.emitError() << "cannot run the model on this machine: "
                       << Twine(runner.status().message());
    return nullptr;
  }
  return std::make_unique<runtime::Module>(std::move(*runner));
}

runtime::ModuleOptions getHostOptions() {
  runtime::ModuleOptions options;
  options.qnn.driver = runtime::qnn::Driver::Simulator;
  options.threads =
      std::min<uint32_t>(llvm::hardware_concurrency().compute_thread_count(),
                         runtime::ThreadPool::kMaxWorkers);
  return options;
}

} // namespace mlir::precast
