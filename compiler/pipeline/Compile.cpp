#include "compiler/pipeline/Compile.h"

#include "compiler/backends/Backend.h"
#include "compiler/backends/cpu/Names.h"
#include "compiler/backends/cpu/Target.h"
#include "compiler/emit/Emit.h"
#include "compiler/emit/PendingFile.h"
#include "compiler/export/ExportAimet.h"
#include "compiler/export/ExportQdq.h"
#include "compiler/import/Models.h"
#include "compiler/lower/Passes.h"
#include "compiler/partition/Passes.h"
#include "compiler/pipeline/Registration.h"
#include "compiler/place/Passes.h"
#include "compiler/plan/Passes.h"
#include "compiler/ports/Passes.h"
#include "compiler/quantize/Passes.h"
#include "compiler/quantize/RecipeFile.h"
#include "compiler/simplify/Passes.h"
#include "compiler/support/Progress.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/TargetParser/Host.h"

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
/// After a triple, this asks for no machine code.
static constexpr StringLiteral kPortableSuffix = "+portable";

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

static bool isPortable(StringRef target) {
  return target == kPortable || target.ends_with(kPortableSuffix);
}

std::string checkTarget(const std::string &target) {
  if (isPortable(target))
    return "";
  return llvm::toString(cpu::parseTargets(target).takeError());
}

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

/// The one system that all the targets are for.
static FailureOr<llvm::Triple> getObjectTriple(StringRef target, Location loc) {
  if (target == kPortable)
    return llvm::Triple(llvm::sys::getProcessTriple());
  if (target.consume_back(kPortableSuffix))
    return llvm::Triple(llvm::Triple::normalize(target));
  auto targets = cpu::parseTargets(target);
  if (!targets)
    return emitError(loc) << llvm::toString(targets.takeError());
  for (const cpu::Target &each : *targets)
    if (each.triple != targets->front().triple)
      return emitError(loc) << "an object is for one system, but " << each.name
                            << " and " << targets->front().name << " differ";
  return llvm::Triple(targets->front().triple);
}

static bool isIdentifierPart(char character) {
  return llvm::isAlnum(character) || character == '_';
}

static FailureOr<EmitOptions> getEmitOptions(const CompileOptions &options,
                                             Location loc) {
  EmitOptions result{options.output, std::nullopt, options.maxRam,
                     options.maxFlash};
  if (options.output.empty())
    return emitError(loc) << "the program needs a name";
  if (options.emit != "object")
    return result;
  FailureOr<llvm::Triple> triple = getObjectTriple(options.target, loc);
  if (failed(triple))
    return failure();
  if (!triple->isLittleEndian() ||
      !llvm::is_contained(
          {llvm::Triple::ELF, llvm::Triple::MachO, llvm::Triple::COFF},
          triple->getObjectFormat()))
    return emitError(loc)
           << "no object can be written for " << options.target
           << ": it must be a little-endian system with ELF, Mach-O or COFF";
  std::string prefix = options.symbolPrefix;
  if (prefix.empty()) {
    prefix = llvm::sys::path::stem(options.output);
    std::replace_if(prefix.begin(), prefix.end(), std::not_fn(isIdentifierPart),
                    '_');
  }
  if (prefix.empty() || !llvm::isAlpha(prefix.front()) ||
      !llvm::all_of(prefix, isIdentifierPart))
    return emitError(loc)
           << '"' << prefix
           << "\" cannot start a C name; choose a --symbol-prefix";
  result.object = ObjectOptions{*triple, prefix, !options.externalWeights};
  if (llvm::count(getOutputPaths(result), options.output) > 1)
    return emitError(loc) << "the object would replace its own header or "
                             "weights; choose another name with -o";
  return result;
}

/// Even if it does not exist yet.
static bool isSameFile(const std::string &path, const std::string &other) {
  namespace sys = llvm::sys;
  auto getFolder = [](StringRef file) {
    return sys::path::has_parent_path(file) ? sys::path::parent_path(file)
                                            : ".";
  };
  return path == other || sys::fs::equivalent(path, other) ||
         (sys::path::filename(path) == sys::path::filename(other) &&
          sys::fs::equivalent(getFolder(path), getFolder(other)));
}

/// No file that is written may be one that is read, or be written twice.
static LogicalResult checkOutput(const EmitOptions &emission,
                                 const CompileOptions &options,
                                 ArrayRef<std::string> modelFiles,
                                 Location loc) {
  const QuantizeOptions &quantize = options.quantize;
  std::vector<std::string> written = getOutputPaths(emission);
  if (!options.emitQdq.empty())
    written.push_back(options.emitQdq);
  std::vector<std::string> samples = {quantize.calibration.path}, encodings;
  llvm::append_range(samples, llvm::make_second_range(quantize.methodSamples));
  if (!quantize.encodings.empty() &&
      !isSameFile(quantize.encodings, quantize.saveEncodings))
    encodings = {quantize.encodings, getRecipeArraysPath(quantize.encodings)};
  if (!quantize.saveEncodings.empty())
    written.insert(
        written.end(),
        {quantize.saveEncodings, getRecipeArraysPath(quantize.saveEncodings)});
  if (!quantize.exportAimet.empty())
    written.insert(
        written.end(),
        {quantize.exportAimet, getAimetEncodingsPath(quantize.exportAimet)});
  for (const std::string &path : written) {
    auto isSame = [&](const std::string &other) {
      return isSameFile(path, other);
    };
    StringRef victim = llvm::any_of(modelFiles, isSame)  ? "a file of the model"
                       : llvm::any_of(samples, isSame)   ? "the samples"
                       : llvm::any_of(encodings, isSame) ? "the encodings"
                       : llvm::any_of(options.socs, isSame)  ? "a SoC's profile"
                       : llvm::count_if(written, isSame) > 1 ? "another output"
                                                             : "";
    if (!victim.empty())
      return emitError(loc) << "writing " << path << " would replace " << victim
                            << "; choose another name";
  }
  return success();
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

FailureOr<llvm::json::Object> compile(const CompileOptions &options,
                                      raw_ostream &diagnostics) {
  UserContext user(diagnostics);
  MLIRContext &context = user.context;
  Location loc = UnknownLoc::get(&context);
  FailureOr<EmitOptions> output = getEmitOptions(options, loc);
  if (failed(output))
    return failure();

  std::vector<std::string> modelFiles = {options.aimetEncodings};
  for (const ModelFile &file : options.models.files)
    modelFiles.push_back(file.path);
  OwningOpRef<ModuleOp> module = [&] {
    Progress progress("reading the model");
    ImportOptions common;
    common.onExternalFile = [&](StringRef path) {
      modelFiles.emplace_back(path);
    };
    common.aimetEncodings = options.aimetEncodings;
    return importModels(options.models, common, Coverage::WholeProgram,
                        &context);
  }();
  if (!module || failed(checkOutput(*output, options, modelFiles, loc)))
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
  Progress progress("writing the program");
  FailureOr<llvm::json::Object> description = emit(*module, *output);
  if (failed(description) || (emitsQdq && failed(qdq.move())))
    return failure();
  printIfAsked(*module, kEmitStage, options);
  return description;
}

} // namespace mlir::precast
