#include "compiler/backends/Backend.h"
#include "compiler/place/Passes.h"

namespace mlir::precast {

#define GEN_PASS_DEF_PLACEPASS
#include "compiler/place/Passes.h.inc"

static void place(Operation *op, ArrayRef<NamedBackend> backends, Types types) {
  MLIRContext *context = op->getContext();
  graph::GraphDialect::PlacementAttrHelper placement(context);
  graph::GraphDialect::DeclinedAttrHelper declined(context);
  op->removeDiscardableAttr(placement.getName());
  op->removeDiscardableAttr(declined.getName());

  NamedAttrList reasons;
  for (const auto &[name, backend] : backends) {
    std::optional<std::string> reason = backend->whyUnsupported(op, types);
    if (!reason) {
      placement.setAttr(op, name);
      break;
    }
    reasons.append(name, StringAttr::get(context, *reason));
  }
  if (!reasons.empty())
    declined.setAttr(op, reasons.getDictionary(context));
}

namespace {
struct PlacePass : impl::PlacePassBase<PlacePass> {
  using PlacePassBase::PlacePassBase;

  void runOnOperation() override {
    auto backends = createBackends(getOperation());
    if (failed(backends))
      return signalPassFailure();
    Types types = quantizing ? Types::ToBeQuantized : Types::Final;
    getOperation().walk(
        [&](graph::KernelOp op) { place(op, *backends, types); });
  }
};
} // namespace

} // namespace mlir::precast
