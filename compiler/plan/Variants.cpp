#include "compiler/plan/Variants.h"

#include "dialects/graph/GraphOps.h"
#include "dialects/graph/Reports.h"
#include "dialects/graph/States.h"
#include "dialects/program/ProgramOps.h"

namespace mlir::precast {

using namespace program;

/// What a port must have in common with those of other variants.
static auto getKind(Type type, DictionaryAttr attributes) {
  NamedAttrList kept(attributes);
  auto tensor = cast<RankedTensorType>(type);
  auto makeUnit = [&](StringRef key) {
    kept.set(key, UnitAttr::get(type.getContext()));
  };
  if (kept.get(graph::kStateAttrName))
    makeUnit(graph::kStateAttrName);
  bool isFixedInt = tensor.getElementType().isInteger(64) &&
                    isa_and_present<IntegerAttr>(
                        kept.get(graph::GraphDialect::kScalarAttrName));
  if (isFixedInt)
    makeUnit(graph::GraphDialect::kScalarAttrName);
  return std::tuple(tensor.getRank(), tensor.getElementType(), isFixedInt,
                    kept.getDictionary(type.getContext()));
}

static LogicalResult verifyAlike(func::FuncOp function, func::FuncOp lead) {
  auto refuse = [&](const Twine &what) -> LogicalResult {
    return emitError(function.getLoc())
           << "with " << graph::formatDims(graph::getVariantDims(function))
           << " and with " << graph::formatDims(graph::getVariantDims(lead))
           << ", " << what << "; variants may differ only in extents";
  };
  if (function.getNumArguments() != lead.getNumArguments() ||
      function.getNumResults() != lead.getNumResults())
    return refuse("the model has different inputs or outputs");
  for (auto [index, type] : llvm::enumerate(function.getArgumentTypes()))
    if (getKind(type, function.getArgAttrDict(index)) !=
        getKind(lead.getArgumentTypes()[index], lead.getArgAttrDict(index)))
      return refuse("input " + Twine(index) + " has another rank or type");
  for (auto [index, type] : llvm::enumerate(function.getResultTypes()))
    if (getKind(type, function.getResultAttrDict(index)) !=
        getKind(lead.getResultTypes()[index], lead.getResultAttrDict(index)))
      return refuse("output " + Twine(index) + " has another rank or type");
  return success();
}

LogicalResult verifyVariants(const graph::MethodVariants &method) {
  for (func::FuncOp function : ArrayRef(method.functions).drop_back())
    if (failed(verifyAlike(function, method.getLead())))
      return failure();
  return success();
}

NamedAttrList mergeReports(const graph::MethodVariants &method) {
  NamedAttrList attributes(method.getLead()->getDiscardableAttrDictionary());
  attributes.erase(graph::kVariantAttrName);
  MLIRContext *context = method.name.getContext();
  ProgramDialect::ReportAttrHelper helper(context);
  SmallVector<PartitionAttr> partitions;
  SmallVector<FallbackAttr> fallbacks;
  for (func::FuncOp function : method.functions)
    if (ReportAttr report = helper.getAttr(function)) {
      llvm::append_range(partitions, report.getPartitions());
      DenseSet<FallbackAttr> known(fallbacks.begin(), fallbacks.end());
      llvm::copy_if(report.getFallbacks(), std::back_inserter(fallbacks),
                    [&](FallbackAttr each) { return !known.contains(each); });
      attributes.set(helper.getName(),
                     ReportAttr::get(context, partitions, fallbacks));
    }
  return attributes;
}

} // namespace mlir::precast
