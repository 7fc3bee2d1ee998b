#include "compiler/backends/Backend.h"

#include "llvm/Support/InterleavedRange.h"

#include <map>

namespace mlir::precast {

static std::map<StringRef, BackendKind> &getKinds() {
  static std::map<StringRef, BackendKind> kinds;
  return kinds;
}

void registerBackend(const BackendKind &kind) { getKinds()[kind.name] = kind; }

SmallVector<BackendKind> getRegisteredBackends() {
  return llvm::to_vector(llvm::make_second_range(getKinds()));
}

void addBackendDialects(DialectRegistry &registry) {
  for (const auto &[name, kind] : getKinds())
    kind.addDialects(registry);
}

FailureOr<std::vector<NamedBackend>> createBackends(ModuleOp module) {
  MLIRContext *context = module.getContext();
  std::vector<NamedBackend> backends;
  // The choice of backends is not the model's, so it has no location there.
  Location loc = UnknownLoc::get(context);
  for (graph::BackendAttr choice : getBackendChoices(module)) {
    auto kind = getKinds().find(choice.getName());
    if (kind == getKinds().end())
      return emitError(loc)
             << "unknown backend \"" << choice.getName() << "\"; there are: "
             << llvm::interleaved(llvm::make_first_range(getKinds())).str();
    std::unique_ptr<Backend> backend = kind->second.create(choice, loc);
    if (!backend)
      return failure();
    backends.push_back(
        {StringAttr::get(context, choice.getName()), std::move(backend)});
  }
  return backends;
}

SmallVector<graph::BackendAttr> getBackendChoices(ModuleOp module) {
  ArrayAttr list = graph::GraphDialect::BackendsAttrHelper(module.getContext())
                       .getAttr(module);
  if (!list)
    return {};
  return llvm::to_vector(list.getAsRange<graph::BackendAttr>());
}

void setBackends(ModuleOp module, ArrayRef<graph::BackendAttr> backends) {
  MLIRContext *context = module.getContext();
  graph::GraphDialect::BackendsAttrHelper(context).setAttr(
      module, ArrayAttr::get(context, llvm::to_vector_of<Attribute>(backends)));
}

StringAttr getPlacement(Operation *op) {
  return graph::GraphDialect::PlacementAttrHelper(op->getContext()).getAttr(op);
}

StringAttr getPin(Operation *op) {
  return graph::GraphDialect::PinnedAttrHelper(op->getContext()).getAttr(op);
}

SmallVector<graph::PartitionOp> getPartitions(ModuleOp module,
                                              StringRef backend) {
  SmallVector<graph::PartitionOp> partitions;
  module.walk([&](graph::PartitionOp partition) {
    if (partition.getBackend() == backend)
      partitions.push_back(partition);
  });
  return partitions;
}

} // namespace mlir::precast
