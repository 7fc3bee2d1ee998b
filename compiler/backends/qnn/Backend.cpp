#include "compiler/backends/Backend.h"

#include "compiler/backends/qnn/Decompositions.h"
#include "compiler/backends/qnn/Islands.h"
#include "compiler/backends/qnn/OpSupport.h"
#include "compiler/backends/qnn/Passes.h"
#include "dialects/graph/Builder.h"
#include "dialects/program/ProgramOps.h"
#include "mlir/IR/PatternMatch.h"

namespace mlir::precast::qnn {

namespace {
class QnnBackend : public Backend {
public:
  explicit QnnBackend(const Soc &soc) : soc(soc) {}

  void addRewrites(RewritePatternSet &patterns) const override {
    addDecompositions(patterns);
  }

  std::optional<std::string> whyUnsupported(Operation *op,
                                            Types types) const override {
    // Floats that are about to become integers need no fp16.
    Soc assumed = soc;
    assumed.hasFloat16 |= types == Types::ToBeQuantized;
    if (Objection objection = checkSupport(op, assumed))
      return objection;
    if (isOnIdleIsland(op, assumed))
      return "it only moves or converts data for an op that the NPU cannot run";
    return std::nullopt;
  }

  EncodingRules getEncodingRules(Operation *op, unsigned bits) const override {
    return {getFixedEncoding(op, bits), /*allowsFloats=*/false,
            /*allowsTokenScales=*/false};
  }

  void buildLoweringPipeline(OpPassManager &passes) const override {
    passes.addPass(createConvertPartitionsPass());
    passes.addPass(createSerializePass());
  }

private:
  const Soc &soc;
};
} // namespace

static std::unique_ptr<Backend> create(graph::BackendAttr choice,
                                       Location loc) {
  const Soc *soc = findSoc(choice.getTarget(), loc);
  return soc ? std::make_unique<QnnBackend>(*soc) : nullptr;
}

static void addDialects(DialectRegistry &registry) {
  registry.insert<program::ProgramDialect, QnnDialect>();
}

void registerBackend() {
  precast::registerBackend({kBackendName, create, addDialects});
  registerQnnPasses();
}

} // namespace mlir::precast::qnn
