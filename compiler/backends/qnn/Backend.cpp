#include "compiler/backends/Backend.h"

#include "compiler/backends/qnn/OpSupport.h"
#include "compiler/backends/qnn/Options.h"
#include "compiler/backends/qnn/Passes.h"
#include "compiler/backends/qnn/QuantizerRules.h"
#include "compiler/backends/qnn/rewrites/Rewrites.h"
#include "dialects/program/ProgramOps.h"
#include "mlir/IR/PatternMatch.h"

namespace mlir::precast::qnn {

namespace {
class QnnBackend : public Backend {
public:
  explicit QnnBackend(Options given)
      : options(std::move(given)), withFloats(options.fleet) {
    for (Soc &soc : withFloats.socs)
      soc.hasFloat16 = true;
  }

  void addRewrites(RewritePatternSet &patterns) const override {
    addDecompositions(patterns);
    addEncodingRewrites(patterns, options.fleet);
    addIntegerRewrites(patterns);
    addMaskRewrites(patterns);
    addWindowRewrites(patterns);
    addAxisRewrites(patterns);
    addRankReductions(patterns, options.fleet);
  }

  std::optional<std::string> whyUnsupported(Operation *op,
                                            Types types) const override {
    // Floats that are about to become integers need no fp16.
    return checkSupport(op, types == Types::ToBeQuantized ? withFloats
                                                          : options.fleet);
  }

  EncodingRules getEncodingRules(Operation *op, unsigned bits) const override {
    return qnn::getEncodingRules(op, bits, options.fleet);
  }

  /// Guesses, well below Qualcomm's peak figures. None was timed on a device.
  Speeds getSpeeds() const override {
    Speeds speeds;
    speeds.integerMultipliesPerSecond = 8e12;
    speeds.floatMultipliesPerSecond = 2e12;
    speeds.bytesPerSecond = 30e9;
    speeds.secondsPerCall = 50e-6;
    speeds.secondsPerTransferredByte = 0.25e-9;
    return speeds;
  }

  void buildLoweringPipeline(OpPassManager &passes) const override {
    passes.addPass(createHoistRelabelingsPass());
    if (options.buildsContexts)
      passes.addPass(createBuildContextsPass());
    passes.addPass(createConvertPartitionsPass());
    passes.addPass(createSerializePass());
  }

private:
  Options options;
  Fleet withFloats;
};
} // namespace

static std::unique_ptr<Backend> create(graph::BackendAttr choice,
                                       Location loc) {
  FailureOr<Options> options = Options::parse(choice, loc);
  return succeeded(options) ? std::make_unique<QnnBackend>(std::move(*options))
                            : nullptr;
}

static void addDialects(DialectRegistry &registry) {
  registry.insert<program::ProgramDialect, QnnDialect>();
}

void registerBackend() {
  precast::registerBackend({kBackendName, create, addDialects});
  registerQnnPasses();
}

} // namespace mlir::precast::qnn
