#include "compiler/execute/HostProgram.h"
#include "compiler/export/ExportAimet.h"
#include "compiler/quantize/ApplyRecipe.h"
#include "compiler/quantize/Calibrate.h"
#include "compiler/quantize/Judge.h"
#include "compiler/quantize/Passes.h"
#include "compiler/quantize/RaisePrecision.h"
#include "compiler/quantize/RecipeFile.h"
#include "compiler/quantize/StateEncodings.h"
#include "dialects/graph/States.h"
#include "runtime/extensions/Spelling.h"

namespace mlir::precast {

#define GEN_PASS_DEF_QUANTIZEPASS
#include "compiler/quantize/Passes.h.inc"

static FailureOr<Recipe> startRecipe(ModuleOp module,
                                     const QuantizeOptions &options) {
  if (!options.encodings.empty())
    return loadRecipe(module, options.encodings);
  if (const Precision *scheme = findPrecision(options.scheme))
    return Recipe{scheme, options.groupSize};
  return emitError(UnknownLoc::get(module.getContext()))
         << "there is no scheme \"" << options.scheme << '"';
}

static bool hasLayers(func::FuncOp function) {
  return function
      .walk([](Operation *op) {
        return Layer::get(op) ? WalkResult::interrupt() : WalkResult::advance();
      })
      .wasInterrupted();
}

/// The methods that have samples. Any other must be able to do without.
static FailureOr<SmallVector<graph::MethodVariants>>
findSampledMethods(ModuleOp module, const QuantizeOptions &options,
                   bool needsSamples) {
  Location loc = UnknownLoc::get(module.getContext());
  SmallVector<graph::MethodVariants> methods = graph::getMethods(module),
                                     sampled;
  auto names =
      llvm::map_range(methods, [](const graph::MethodVariants &method) {
        return method.name.getValue();
      });
  for (const std::string &name : llvm::make_first_range(options.methodSamples))
    if (!llvm::is_contained(names, name))
      return emitError(loc)
             << "--calibration names \"" << name << "\", which is not a method"
             << runtime::suggest(name, names);
  for (const graph::MethodVariants &method : methods)
    if (!options.getSamples(method.name).path.empty())
      sampled.push_back(method);
    else if (needsSamples && hasLayers(method.getLead()))
      return emitError(loc) << "the method " << method.name.getValue()
                            << " has no samples; add --calibration "
                            << method.name.getValue() << "=PATH";
  return sampled;
}

static LogicalResult
calibrateAll(ModuleOp module, ArrayRef<graph::MethodVariants> methods,
             const NodeNames &names, ArrayRef<NamedBackend> backends,
             const QuantizeOptions &options, Recipe &recipe) {
  FailureOr<SharedWeights> shared = SharedWeights::find(module, names);
  if (failed(shared))
    return failure();
  for (const graph::MethodVariants &method : methods)
    if (failed(calibrate(method, names, *shared, backends, options, recipe)))
      return failure();
  for (Value value : names.getValues())
    if (auto original =
            recipe.layers.find(shared->getOriginal(names.get(value)));
        original != recipe.layers.end()) {
      LayerRecipe copy = original->second;
      recipe.layers[names.get(value)] = std::move(copy);
    }
  unifyStateRanges(module, names, recipe);
  return success();
}

/// Encodings that were saved for other variants may not suit these.
static LogicalResult checkLayers(ModuleOp module, const NodeNames &names,
                                 const Recipe &recipe, StringRef path) {
  FailureOr<SharedWeights> shared = SharedWeights::find(module, names);
  if (failed(shared))
    return failure();
  for (Value value : names.getValues())
    if (StringRef name = names.get(value);
        recipe.layers.contains(name) && !shared->mayAdjust(name))
      return emitError(UnknownLoc::get(module.getContext()))
             << path << ": the variants of this model differ in \"" << name
             << "\"; calibrate again";
  return success();
}

/// A method that this machine cannot run gets no figure, and still compiles.
static void reportError(const graph::MethodVariants &method,
                        const QuantizeOptions &options, const Recipe &recipe,
                        NarrowWeights &narrow) {
  if (!options.onError || graph::getOutputs(method.getLead()).empty())
    return;
  ScopedDiagnosticHandler ignoreAll(method.name.getContext(),
                                    [](Diagnostic &) {});
  FailureOr<Judge> judge = Judge::create(method, options, narrow);
  if (failed(judge))
    return;
  if (FailureOr<OutputError> error = judge->measure(recipe); succeeded(error))
    options.onError(method.name, error->sqnr, judge->getSampleCount());
}

static LogicalResult quantize(ModuleOp module, const QuantizeOptions &options) {
  for (auto function : module.getOps<func::FuncOp>())
    if (!function.getBody().hasOneBlock())
      return function.emitError("expected a body of one block");
  if (failed(graph::verifyStates(module)))
    return failure();
  auto backends = createBackends(module);
  FailureOr<Recipe> recipe =
      succeeded(backends) ? startRecipe(module, options) : FailureOr<Recipe>();
  if (failed(recipe))
    return failure();
  bool isGiven = !options.encodings.empty();
  auto methods = findSampledMethods(
      module, options,
      options.minSqnr || (!isGiven && recipe->scheme->needsSamples()));
  if (failed(methods))
    return failure();

  NodeNames names(module);
  if (isGiven ? failed(checkLayers(module, names, *recipe, options.encodings))
              : !methods->empty() &&
                    failed(calibrateAll(module, *methods, names, *backends,
                                        options, *recipe)))
    return failure();
  NarrowWeights narrow;
  for (const graph::MethodVariants &method : *methods)
    if (options.minSqnr && !graph::getOutputs(method.getLead()).empty() &&
        failed(
            raisePrecision(method, names, *backends, options, *recipe, narrow)))
      return failure();
  for (const graph::MethodVariants &method : *methods)
    reportError(method, options, *recipe, narrow);
  // First, so that a refused export does not lose the calibration.
  if (!options.saveEncodings.empty() &&
      failed(saveRecipe(*recipe, module, options.saveEncodings)))
    return failure();
  if (!options.exportAimet.empty()) {
    OwningOpRef<ModuleOp> copy = module.clone();
    if (failed(applyRecipe(*copy, *recipe, narrow, Form::Simulated)) ||
        failed(exportAimet(*copy, options.exportAimet)))
      return failure();
  }
  return applyRecipe(module, *recipe, narrow);
}

namespace {
struct QuantizePass : impl::QuantizePassBase<QuantizePass> {
  using QuantizePassBase::QuantizePassBase;

  void getDependentDialects(DialectRegistry &registry) const override {
    addHostCompilationDialects(registry);
  }

  void runOnOperation() override {
    if (!given) {
      given.emplace();
      given->scheme = scheme;
      given->calibration.path = calibration;
      given->encodings = encodings;
    }
    if (failed(quantize(getOperation(), *given)))
      signalPassFailure();
  }

  std::optional<QuantizeOptions> given;
};
} // namespace

std::unique_ptr<Pass> createQuantizePass(const QuantizeOptions &options) {
  // A pipeline that is printed, as in a reproducer, shows these.
  auto pass = std::make_unique<QuantizePass>(QuantizePassOptions{
      options.scheme, options.calibration.path, options.encodings});
  pass->given = options;
  return pass;
}

} // namespace mlir::precast
