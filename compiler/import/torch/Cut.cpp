#include "compiler/import/torch/Cut.h"

#include "compiler/import/torch/Converter.h"
#include "runtime/extensions/Spelling.h"

namespace mlir::precast::torch {

FailureOr<std::vector<Json>> cutNodes(ArrayRef<Json> nodes,
                                      ArrayRef<std::string> tensors,
                                      llvm::StringSet<> &needed, Location loc) {
  llvm::StringSet<> computed;
  needed.insert_range(tensors);
  std::vector<Json> kept;
  for (Json node : llvm::reverse(nodes)) {
    // A write in place may reach what is needed through any view.
    bool isNeeded = !kept.empty() && isInPlace(getOpName(node));
    for (Json result : getResults(node)) {
      computed.insert(getValueName(result));
      isNeeded |= needed.contains(getValueName(result));
    }
    if (isNeeded) {
      needed.insert_range(getOperandNames(node));
      kept.push_back(node);
    }
  }
  for (const std::string &name : tensors)
    if (!computed.contains(name))
      return emitError(loc)
             << "--output: no node computes a tensor named \"" << name << '"'
             << runtime::suggest(name, computed.keys());
  std::reverse(kept.begin(), kept.end());
  return kept;
}

} // namespace mlir::precast::torch
