#include "compiler/pipeline/Compile.h"

#include "compiler/backends/Backend.h"
#include "compiler/backends/cpu/Names.h"
#include "compiler/backends/cpu/Target.h"
#include "compiler/emit/Emit.h"
#include "compiler/export/ExportAimet.h"
#include "compiler/export/ExportQdq.h"
#include "compiler/import/Models.h"
#include "compiler/lower/Passes.h"
#include "compiler/partition/Passes.h"
#include "compiler/pipeline/FileLedger.h"
#include "compiler/pipeline/Registration.h"
#include "compiler/pipeline/Targets.h"
#include "compiler/place/Passes.h"
#include "compiler/plan/Passes.h"
#include "compiler/ports/Passes.h"
#include "compiler/quantize/Passes.h"
#include "compiler/simplify/Passes.h"
#include "compiler/support/Json.h"
#include "compiler/support/PendingFile.h"
#include "compiler/support/Progress.h"
#include "llvm/ADT/StringExtras.h"

namespace mlir::precast {

namespace {
struct Stage {
  /// Empty for the first half of the next stage.
  StringRef name;
  /// Shown on a terminal while it runs.
  StringRef activity;
  void (*build)(OpPassManager &, const CompileOptions &);
};
} // namespace

static constexpr StringLiteral kImportStage = "import";
static constexpr StringLiteral kEmitStage = "emit";

/// Passes replace ops, so the pins are applied `again` before each placement.
static void addPinning(OpPassManager &passes, const CompileOptions &options,
                       bool again) {
  if (!options.pins.empty())
    passes.addPass(createPinNodesPass(
        {llvm::to_vector_of<std::string>(options.pins), again}));
}

static PlacePassOptions getFirstPlacement(const CompileOptions &options) {
  PlacePassOptions result;
  result.quantizing = options.quantize.isEnabled();
  if (const Precision *scheme = findPrecision(options.quantize.scheme))
    result.activationBits = scheme->activationBits;
  result.ignoreCosts = options.requireFullDelegation;
  return result;
}

/// The stages after import, up to where each op has its backend and its types.
static constexpr Stage kPlacingStages[] = {
    {"simplify", "simplifying",
     [](OpPassManager &passes, const CompileOptions &options) {
       buildCommonSimplifyPipeline(passes);
       addPinning(passes, options, /*again=*/false);
       passes.addPass(createApplyBackendRewritesPass());
     }},
    {"place", "placing ops",
     [](OpPassManager &passes, const CompileOptions &options) {
       addPinning(passes, options, /*again=*/true);
       passes.addPass(createPlacePass(getFirstPlacement(options)));
     }},
    {"quantize", "quantizing",
     [](OpPassManager &passes, const CompileOptions &options) {
       if (options.quantize.isEnabled())
         passes.addPass(createQuantizePass(options.quantize));
     }},
    {"ports", "adapting inputs and outputs",
     [](OpPassManager &passes, const CompileOptions &options) {
       for (const std::string &input : options.frameInputs)
         passes.addPass(
             createTakeFramesPass({input, llvm::to_vector(options.frameMean),
                                   llvm::to_vector(options.frameScale)}));
       if (!options.frameInputs.empty())
         buildLayoutPipeline(passes.nest<func::FuncOp>());
       if (options.integerInputs || options.integerOutputs)
         passes.addPass(createUseIntegerPortsPass(
             {options.integerInputs, options.integerOutputs}));
     }},
    {"", "placing ops",
     [](OpPassManager &passes, const CompileOptions &options) {
       addPinning(passes, options, /*again=*/true);
       buildFinalPlacementPipeline(
           passes, options.requireFullDelegation ? options.delegate : "");
     }},
};

static constexpr Stage kLoweringStages[] = {
    {"partition", "partitioning",
     [](OpPassManager &passes, const CompileOptions &options) {
       buildGroupingPipeline(passes);
       if (options.cpuAlternative)
         passes.addPass(createAddAlternativesPass());
     }},
    {"lower", "generating code",
     [](OpPassManager &passes, const CompileOptions &) {
       passes.addPass(createLowerPass());
     }},
    {"plan", "planning memory",
     [](OpPassManager &passes, const CompileOptions &) {
       buildPlanPipeline(passes);
     }},
};

std::vector<std::string> getStageNames() {
  std::vector<std::string> names = {kImportStage.str()};
  for (const Stage &stage :
       llvm::concat<const Stage>(kPlacingStages, kLoweringStages))
    if (!stage.name.empty())
      names.push_back(stage.name.str());
  names.push_back(kEmitStage.str());
  return names;
}

std::vector<std::string> getDelegateNames() {
  registerCompiler();
  std::vector<std::string> names;
  for (const BackendKind &kind : getRegisteredBackends())
    if (kind.name != cpu::kBackendName)
      names.push_back(kind.name.str());
  return names;
}

static graph::BackendAttr getDelegate(MLIRContext *context,
                                      const CompileOptions &options) {
  NamedAttrList list;
  for (const auto &[key, value] : options.delegateOptions)
    list.append(key, StringAttr::get(context, value));
  return graph::BackendAttr::get(
      context, options.delegate, llvm::join(options.socs, ","),
      list.empty() ? nullptr : list.getDictionary(context));
}

static void chooseBackends(ModuleOp module, const CompileOptions &options) {
  MLIRContext *context = module.getContext();
  SmallVector<graph::BackendAttr> backends;
  if (!options.delegate.empty())
    backends.push_back(getDelegate(context, options));
  if (!isPortable(options.target))
    backends.push_back(graph::BackendAttr::get(
        context, cpu::kBackendName, cpu::resolveHost(options.target)));
  setBackends(module, backends);
}

static void printIfAsked(ModuleOp module, StringRef stage,
                         const CompileOptions &options) {
  if (stage.empty() || stage != options.printIrAfter)
    return;
  Progress::clear();
  module.print(llvm::outs(), OpPrintingFlags().enableDebugInfo());
}

static LogicalResult runStages(ArrayRef<Stage> stages, ModuleOp module,
                               const CompileOptions &options) {
  for (const Stage &stage : stages) {
    Progress progress(stage.activity);
    PassManager passes(module.getContext());
    stage.build(passes, options);
    if (!options.reproducer.empty())
      makeReproducer(passes.getOpAnchorName(), passes.getPasses(), module,
                     options.reproducer,
                     /*disableThreads=*/true, /*verifyPasses=*/true);
    if (failed(passes.run(module)))
      return failure();
    printIfAsked(module, stage.name, options);
  }
  return success();
}

static LogicalResult writeQdq(ModuleOp module, PendingFile &file) {
  Progress progress("writing the QDQ model");
  FailureOr<std::string> bytes = exportQdq(module);
  if (failed(bytes))
    return failure();
  file.getStream() << *bytes;
  return file.close();
}

FailureOr<llvm::json::Object> compile(const CompileOptions &given,
                                      raw_ostream &diagnostics) {
  CompileOptions options = given;
  UserContext user(diagnostics);
  MLIRContext &context = user.context;
  Location loc = UnknownLoc::get(&context);
  FailureOr<EmitOptions> output = getEmitOptions(options, loc);
  if (failed(output))
    return failure();

  FileLedger files(options, getOutputPaths(*output));
  options.quantize.calibration.onFile = [&](const std::string &path) {
    files.addSampleFile(path);
  };
  llvm::json::Array errors;
  if (options.summarizes)
    options.quantize.onError = [&](StringRef method, double sqnr,
                                   size_t samples) {
      errors.push_back(llvm::json::Object{{"method", toJsonText(method)},
                                          {"sqnr_db", toJsonNumber(sqnr)},
                                          {"samples", samples}});
    };
  OwningOpRef<ModuleOp> module = [&] {
    Progress progress("reading the model");
    ImportOptions common;
    common.onExternalFile = [&](StringRef path) {
      files.addModelFile(path.str());
    };
    common.aimetEncodings = options.aimetEncodings;
    if (!options.delegate.empty())
      options.models.ranges = RangePolicy::Variants;
    return importModels(options.models, common, Coverage::WholeProgram,
                        &context);
  }();
  // The output is tried now, so that no calibration is done for nothing.
  if (!module || failed(files.verify(loc)) ||
      failed(PendingFile(options.output, &context).open()))
    return failure();
  chooseBackends(*module, options);
  printIfAsked(*module, kImportStage, options);

  bool emitsQdq = !options.emitQdq.empty();
  PendingFile qdq(options.emitQdq, &context);
  if ((emitsQdq && failed(qdq.open())) ||
      failed(runStages(kPlacingStages, *module, options)) ||
      (emitsQdq && failed(writeQdq(*module, qdq))) ||
      failed(runStages(kLoweringStages, *module, options)))
    return failure();
  PendingFile depfile(options.depfile, &context);
  if (failed(files.verify(loc)) ||
      (!options.depfile.empty() && failed(files.writeRule(depfile, loc))))
    return failure();
  Progress progress("writing the program");
  FailureOr<llvm::json::Object> description = emit(*module, *output);
  if (failed(description) || (emitsQdq && failed(qdq.move())) ||
      (!options.depfile.empty() && failed(depfile.move())))
    return failure();
  (*description)["errors"] = std::move(errors);
  printIfAsked(*module, kEmitStage, options);
  return description;
}

} // namespace mlir::precast
