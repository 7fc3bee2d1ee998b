#include "dialects/graph/Reports.h"

#include <cmath>

namespace mlir::precast::graph {

std::optional<SmallVector<Equalization>> parseEqualized(Attribute attribute) {
  auto list = dyn_cast_if_present<ArrayAttr>(attribute);
  if (!list)
    return std::nullopt;
  SmallVector<Equalization> result;
  for (Attribute element : list) {
    auto entry = dyn_cast<DictionaryAttr>(element);
    if (!entry || entry.size() != 2)
      return std::nullopt;
    auto nodes = entry.getAs<ArrayAttr>("nodes");
    auto factors = entry.getAs<DenseF32ArrayAttr>("factors");
    if (!nodes || !llvm::all_of(nodes, llvm::IsaPred<StringAttr>) || !factors ||
        factors.empty() || llvm::any_of(factors.asArrayRef(), [](float factor) {
          return factor == 0 || !std::isfinite(factor);
        }))
      return std::nullopt;
    result.push_back({llvm::to_vector(nodes.getAsValueRange<StringAttr>()),
                      factors.asArrayRef()});
  }
  return result;
}

} // namespace mlir::precast::graph
