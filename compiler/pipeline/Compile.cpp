#include "compiler/pipeline/Compile.h"

#include "compiler/backends/Backend.h"
#include "compiler/backends/cpu/Names.h"
#include "compiler/backends/cpu/Target.h"
#include "compiler/emit/Passes.h"
#include "compiler/import/Import.h"
#include "compiler/lower/Passes.h"
#include "compiler/partition/Passes.h"
#include "compiler/pipeline/Registration.h"
#include "compiler/place/Passes.h"
#include "compiler/plan/Passes.h"
#include "compiler/quantize/Passes.h"
#include "compiler/simplify/Passes.h"
#include "compiler/support/Diagnostics.h"
#include "compiler/support/Progress.h"
#include "runtime/extensions/LoadedProgram.h"
#include "llvm/Support/FileSystem.h"

namespace mlir::precast {

namespace {
struct Stage {
  StringRef name;
  /// Shown on a terminal while it runs.
  StringRef activity;
  void (*build)(OpPassManager &, const CompileOptions &);
};
} // namespace

static constexpr StringLiteral kImportStage = "import";

/// The stages after import.
static constexpr Stage kStages[] = {
    {"simplify", "simplifying",
     [](OpPassManager &passes, const CompileOptions &) {
       buildSimplifyPipeline(passes);
     }},
    {"place", "placing ops",
     [](OpPassManager &passes, const CompileOptions &options) {
       passes.addPass(createPlacePass({!options.quantize.empty()}));
     }},
    {"quantize", "quantizing",
     [](OpPassManager &passes, const CompileOptions &options) {
       if (!options.quantize.empty())
         buildQuantizePipeline(passes, options.calibration);
     }},
    {"partition", "partitioning",
     [](OpPassManager &passes, const CompileOptions &options) {
       buildPartitionPipeline(
           passes, options.requireFullDelegation ? options.delegate : "");
     }},
    {"lower", "generating code",
     [](OpPassManager &passes, const CompileOptions &) {
       passes.addPass(createLowerPass());
     }},
    {"plan", "planning memory",
     [](OpPassManager &passes, const CompileOptions &) {
       buildPlanPipeline(passes);
     }},
    {"emit", "writing the program",
     [](OpPassManager &passes, const CompileOptions &options) {
       passes.addPass(createEmitPass({options.output}));
     }},
};

std::vector<std::string> getTargetNames() {
  std::vector<std::string> names = {"host", kPortable.str()};
  for (const cpu::Target &target : cpu::getTargets())
    names.push_back(target.name.str());
  return names;
}

std::vector<std::string> getStageNames() {
  std::vector<std::string> names = {kImportStage.str()};
  for (const Stage &stage : kStages)
    names.push_back(stage.name.str());
  return names;
}

static void chooseBackends(ModuleOp module, const CompileOptions &options) {
  MLIRContext *context = module.getContext();
  SmallVector<graph::BackendAttr> backends;
  if (!options.delegate.empty())
    backends.push_back(
        graph::BackendAttr::get(context, options.delegate, options.soc));
  if (options.target != kPortable) {
    // "host" is resolved here, so that the IR means the same on any machine.
    const cpu::Target *target = cpu::findTarget(options.target);
    backends.push_back(graph::BackendAttr::get(
        context, cpu::kBackendName, target ? target->name : options.target));
  }
  setBackends(module, backends);
}

static LogicalResult checkOutput(const std::string &output,
                                 ArrayRef<std::string> modelFiles,
                                 Location loc) {
  if (output.empty())
    return emitError(loc) << "the program needs a name";
  for (const std::string &path : {output, runtime::getWeightsPath(output)})
    for (const std::string &modelFile : modelFiles)
      if (llvm::sys::fs::equivalent(path, modelFile))
        return emitError(loc) << "writing " << path << " would replace a file "
                              << "of the model; choose another name with -o";
  return success();
}

static void printIfAsked(ModuleOp module, StringRef stage,
                         const CompileOptions &options) {
  if (stage != options.printIrAfter)
    return;
  Progress::clear();
  module.print(llvm::outs(), OpPrintingFlags().enableDebugInfo());
}

LogicalResult compile(const CompileOptions &options, raw_ostream &diagnostics) {
  registerCompiler();
  DialectRegistry registry;
  addDialects(registry);
  // With threads, the names of resources would depend on timing.
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  context.loadDialect<graph::GraphDialect>();
  UserDiagnosticHandler handler(&context, diagnostics);

  std::vector<std::string> modelFiles = {options.model};
  OwningOpRef<ModuleOp> module = [&] {
    Progress progress("reading the model");
    return importModel(options.model,
                       {options.dims, options.outputTensors,
                        [&](StringRef path) { modelFiles.emplace_back(path); }},
                       &context);
  }();
  if (!module || failed(checkOutput(options.output, modelFiles,
                                    UnknownLoc::get(&context))))
    return failure();
  chooseBackends(*module, options);
  printIfAsked(*module, kImportStage, options);

  for (const Stage &stage : kStages) {
    Progress progress(stage.activity);
    PassManager passes(&context);
    stage.build(passes, options);
    if (failed(passes.run(*module)))
      return failure();
    printIfAsked(*module, stage.name, options);
  }
  return success();
}

} // namespace mlir::precast
