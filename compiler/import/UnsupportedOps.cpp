#include "compiler/import/UnsupportedOps.h"

#include "mlir/IR/Diagnostics.h"
#include "llvm/ADT/StringExtras.h"

namespace mlir::precast {

static constexpr size_t kMaxNamesPerType = 4;

void UnsupportedOps::add(const std::string &opType, StringRef nodeName) {
  nodesByType[opType].push_back(nodeName.str());
}

LogicalResult UnsupportedOps::report(Location loc) const {
  if (nodesByType.empty())
    return success();
  InFlightDiagnostic error = emitError(loc);
  error << "the model has ops that are not supported:";
  for (const auto &[opType, nodes] : nodesByType) {
    ArrayRef<std::string> shown = ArrayRef(nodes).take_front(kMaxNamesPerType);
    error << "\n  " << opType << ": \"" << llvm::join(shown, "\", \"") << '"';
    if (shown.size() < nodes.size())
      error << " and " << nodes.size() - shown.size() << " more";
  }
  return error;
}

} // namespace mlir::precast
