#include "compiler/quantize/SharedWeights.h"

#include "compiler/quantize/Equalization.h"

namespace mlir::precast {

using namespace graph;

namespace {
/// The layers of one method that have the same weights.
struct Holders {
  /// Whether each variant has one, under one name, that is free to change.
  bool areAlike(size_t variants) const {
    return adjustable == variants && names.size() == variants &&
           llvm::all_equal(names);
  }

  SmallVector<StringRef> names;
  size_t adjustable = 0;
};
} // namespace

FailureOr<SharedWeights> SharedWeights::find(ModuleOp module,
                                             const NodeNames &names) {
  SharedWeights result;
  if (llvm::hasNItemsOrLess(module.getOps<func::FuncOp>(), 1))
    return result;

  // By hash, type and groups, and then by method.
  llvm::MapVector<std::tuple<uint64_t, Type, int64_t>,
                  llvm::MapVector<size_t, Holders>>
      all;
  SmallVector<MethodVariants> methods = getMethods(module);
  for (auto [index, method] : llvm::enumerate(methods))
    for (func::FuncOp function : method.functions) {
      DenseSet<Operation *> adjustable;
      for (Layer layer : findAdjustableLayers(function))
        adjustable.insert(layer.getOp());
      SmallVector<Layer> layers;
      function.walk([&](Operation *op) {
        if (std::optional<Layer> layer = Layer::get(op))
          layers.push_back(*layer);
      });
      for (Layer layer : layers) {
        FailureOr<uint64_t> hash = hashConstant(layer.getWeights());
        if (failed(hash))
          return failure();
        Holders &holders = all[{*hash, layer.getWeights().getType(),
                                layer.getGroups()}][index];
        holders.names.push_back(names.get(layer.getOp()));
        holders.adjustable += adjustable.contains(layer.getOp());
      }
    }

  for (const auto &byMethod : llvm::make_second_range(all)) {
    bool areAlike = llvm::all_of(byMethod, [&](const auto &entry) {
      return entry.second.areAlike(methods[entry.first].functions.size());
    });
    for (const Holders &holders : llvm::make_second_range(byMethod))
      if (!areAlike)
        result.fixed.insert_range(holders.names);
      else if (byMethod.size() > 1)
        result.originals[holders.names.front()] =
            byMethod.front().second.names.front();
  }
  return result;
}

} // namespace mlir::precast
