#include "compiler/place/Offers.h"

#include "dialects/graph/Constants.h"
#include "dialects/graph/Expansion.h"

namespace mlir::precast {

using namespace graph;

/// A larger constant stays quantized in the file, and is decoded on each run.
static constexpr int64_t kMaxDecodedElements = 1 << 16;

void clearPlacement(Operation *op) {
  MLIRContext *context = op->getContext();
  op->removeDiscardableAttr(
      GraphDialect::PlacementAttrHelper(context).getName());
  op->removeDiscardableAttr(
      GraphDialect::DeclinedAttrHelper(context).getName());
}

/// A null `reason` removes the backend's entry.
static void setReason(Operation *op, StringAttr backend, StringAttr reason) {
  GraphDialect::DeclinedAttrHelper declined(op->getContext());
  NamedAttrList reasons(declined.getAttr(op));
  if (reason)
    reasons.set(backend, reason);
  else
    reasons.erase(backend);
  if (reasons.empty())
    op->removeDiscardableAttr(declined.getName());
  else
    declined.setAttr(op, reasons.getDictionary(op->getContext()));
}

void decline(Operation *op, StringAttr backend, const Twine &reason) {
  if (getPlacement(op) == backend)
    GraphDialect::PlacementAttrHelper(op->getContext()).removeAttr(op);
  setReason(op, backend, StringAttr::get(op->getContext(), reason));
}

StringAttr getDeclineReason(Operation *op, StringRef backend) {
  DictionaryAttr reasons =
      GraphDialect::DeclinedAttrHelper(op->getContext()).getAttr(op);
  return reasons ? reasons.getAs<StringAttr>(backend) : nullptr;
}

void offer(Operation *op, ArrayRef<NamedBackend> backends, Types types) {
  StringAttr pin = getPin(op);
  for (const auto &[name, backend] : backends) {
    std::optional<std::string> reason =
        pin && pin != name ? "it is pinned to " + pin.str()
        : !backend->isHost() && hasVaryingTypes(op)
            ? "its extents vary"
            : backend->whyUnsupported(op, types);
    if (!reason)
      return GraphDialect::PlacementAttrHelper(op->getContext())
          .setAttr(op, name);
    decline(op, name, *reason);
  }
}

ArrayRef<NamedBackend> getHosts(ArrayRef<NamedBackend> backends) {
  return backends.drop_until(
      [](const NamedBackend &each) { return each.backend->isHost(); });
}

/// Replaces the conversion of a small constant by its result.
static LogicalResult decodeAhead(KernelOp conversion) {
  Value stored = conversion->getOperand(0), real = conversion->getResult(0);
  Attribute constant = getConstantAttr(stored);
  if (!constant || getElementCount(stored) > kMaxDecodedElements)
    return failure();
  TypedAttr values = foldKernel(conversion.getKernel(), constant,
                                stored.getType(), getTensorType(real));
  if (!values)
    return failure();
  IRRewriter(conversion)
      .replaceOpWithNewOp<ConstantOp>(conversion, real.getType(), values);
  if (stored.use_empty())
    stored.getDefiningOp()->erase();
  return success();
}

void expandIfUnplaced(Operation *op, ArrayRef<NamedBackend> hosts) {
  if (getPlacement(op) || !needsExpansion(op))
    return;
  for (Operation *conversion : expandToFloat(op))
    if (failed(decodeAhead(cast<KernelOp>(conversion))))
      offer(conversion, hosts, Types::Final);
  for (const NamedBackend &host : hosts)
    setReason(op, host.name, nullptr);
  offer(op, hosts, Types::Final);
}

} // namespace mlir::precast
