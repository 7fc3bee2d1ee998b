#include "compiler/place/Verdicts.h"

namespace mlir::precast {

/// As in `loc(fused<{qnn = "why not"}>["node"])`. A unit means that it was
/// kept.
static DictionaryAttr getVerdicts(Operation *op) {
  auto fused = dyn_cast<FusedLoc>(op->getLoc());
  return fused && fused.getLocations().size() == 1
             ? dyn_cast_if_present<DictionaryAttr>(fused.getMetadata())
             : nullptr;
}

static void record(Operation *op, StringAttr delegate, Attribute verdict) {
  DictionaryAttr earlier = getVerdicts(op);
  NamedAttrList verdicts(earlier);
  verdicts.set(delegate, verdict);
  Location source = op->getLoc();
  if (earlier)
    source = cast<FusedLoc>(source).getLocations().front();
  MLIRContext *context = op->getContext();
  op->setLoc(FusedLoc::get({source}, verdicts.getDictionary(context), context));
}

static Attribute recall(Operation *op, StringRef delegate) {
  DictionaryAttr verdicts = getVerdicts(op);
  return verdicts ? verdicts.get(delegate) : nullptr;
}

void recordKept(Operation *op, StringAttr delegate) {
  record(op, delegate, UnitAttr::get(op->getContext()));
}

void recordLeftOut(Operation *op, StringAttr delegate, StringAttr reason) {
  record(op, delegate, reason);
}

bool wasKept(Operation *op, StringRef delegate) {
  return isa_and_present<UnitAttr>(recall(op, delegate));
}

StringAttr whyLeftOut(Operation *op, StringRef delegate) {
  return dyn_cast_if_present<StringAttr>(recall(op, delegate));
}

} // namespace mlir::precast
