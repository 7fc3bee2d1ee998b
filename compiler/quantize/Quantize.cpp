#include "compiler/execute/HostProgram.h"
#include "compiler/export/ExportAimet.h"
#include "compiler/quantize/ApplyRecipe.h"
#include "compiler/quantize/Calibrate.h"
#include "compiler/quantize/Passes.h"
#include "compiler/quantize/RaisePrecision.h"
#include "compiler/quantize/RecipeFile.h"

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

static LogicalResult quantize(ModuleOp module, const QuantizeOptions &options) {
  auto backends = createBackends(module);
  FailureOr<Recipe> recipe =
      succeeded(backends) ? startRecipe(module, options) : FailureOr<Recipe>();
  if (failed(recipe))
    return failure();
  bool calibrates =
      options.encodings.empty() &&
      (recipe->scheme->needsSamples() || !options.calibration.path.empty());
  NodeNames names(module);
  NarrowWeights narrow;
  for (auto method : module.getOps<func::FuncOp>()) {
    if (!method.getBody().hasOneBlock())
      return method.emitError("expected a body of one block");
    Widths widths(method, *recipe, names, *backends);
    if ((calibrates &&
         failed(calibrate(method, names, widths, options, *recipe))) ||
        (options.minSqnr && failed(raisePrecision(method, names, widths,
                                                  options, *recipe, narrow))))
      return failure();
  }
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
  auto pass = std::make_unique<QuantizePass>();
  pass->given = options;
  return pass;
}

} // namespace mlir::precast
