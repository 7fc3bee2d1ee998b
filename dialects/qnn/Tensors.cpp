#include "dialects/qnn/Tensors.h"

#include "dialects/graph/Constants.h"

namespace mlir::precast::qnn {

static GraphOp getGraph(Value tensor) {
  return cast<GraphOp>(tensor.getParentBlock()->getParentOp());
}

static std::optional<unsigned> findResultIndex(Value tensor) {
  for (OpOperand &use : tensor.getUses())
    if (isa<ReturnOp>(use.getOwner()))
      return use.getOperandNumber();
  return std::nullopt;
}

Role getRole(Value tensor) {
  if (tensor.getDefiningOp<StaticOp>())
    return Role::Static;
  GraphOp graph = getGraph(tensor);
  if (isa<BlockArgument>(tensor))
    return llvm::any_of(llvm::seq(graph.getNumResults()),
                        [&](unsigned result) {
                          return graph.getUpdatedArgument(result) == tensor;
                        })
               ? Role::AppReadWrite
               : Role::AppWrite;
  std::optional<unsigned> result = findResultIndex(tensor);
  if (!result)
    return Role::Native;
  return graph.getUpdatedArgument(*result) ? Role::AppReadWrite : Role::AppRead;
}

bool isFixedPoint(Value tensor) {
  auto constant = tensor.getDefiningOp<StaticOp>();
  return graph::isQuantized(tensor) || (constant && constant.getEncoding());
}

ArrayRef<bool> getDynamicFlags(Value tensor) {
  Attribute flags;
  if (auto argument = dyn_cast<BlockArgument>(tensor))
    flags = getGraph(tensor).getArgAttr(argument.getArgNumber(),
                                        QnnDialect::kDynamicAttrName);
  else if (std::optional<unsigned> result = findResultIndex(tensor))
    flags =
        getGraph(tensor).getResultAttr(*result, QnnDialect::kDynamicAttrName);
  return flags ? cast<DenseBoolArrayAttr>(flags).asArrayRef()
               : ArrayRef<bool>();
}

StringAttr getGivenName(Value tensor) {
  QnnDialect::NameAttrHelper helper(tensor.getContext());
  if (auto argument = dyn_cast<BlockArgument>(tensor))
    return getGraph(tensor).getArgAttrOfType<StringAttr>(
        argument.getArgNumber(), helper.getName());
  return helper.getAttr(tensor.getDefiningOp());
}

LogicalResult QnnDialect::verifyOperationAttribute(Operation *op,
                                                   NamedAttribute attribute) {
  Attribute value = attribute.getValue();
  if ((attribute.getName() == getNameAttrHelper().getName() &&
       isa<StringAttr>(value)) ||
      (attribute.getName() == getContextsAttrHelper().getName() &&
       graph::isConstantAttr(value)))
    return success();
  return op->emitError() << "unknown or invalid attribute "
                         << attribute.getName();
}

static LogicalResult verifyDynamicFlags(Operation *op, Type type,
                                        Attribute attribute) {
  auto flags = dyn_cast<DenseBoolArrayAttr>(attribute);
  auto tensor = dyn_cast<RankedTensorType>(type);
  if (!flags || !tensor || flags.size() != tensor.getRank())
    return op->emitOpError()
           << "expected a dynamic flag for each axis of " << type;
  return success();
}

LogicalResult QnnDialect::verifyRegionArgAttribute(Operation *op, unsigned,
                                                   unsigned index,
                                                   NamedAttribute attribute) {
  auto graph = dyn_cast<GraphOp>(op);
  if (graph && attribute.getName() == kDynamicAttrName)
    return verifyDynamicFlags(op, graph.getArgumentTypes()[index],
                              attribute.getValue());
  return verifyOperationAttribute(op, attribute);
}

LogicalResult
QnnDialect::verifyRegionResultAttribute(Operation *op, unsigned, unsigned index,
                                        NamedAttribute attribute) {
  auto graph = dyn_cast<GraphOp>(op);
  if (!graph || (attribute.getName() != kDynamicAttrName &&
                 attribute.getName() != kUpdatesAttrName))
    return op->emitError() << "unknown or invalid attribute "
                           << attribute.getName();
  Type type = graph.getResultTypes()[index];
  if (attribute.getName() == kDynamicAttrName)
    return verifyDynamicFlags(op, type, attribute.getValue());
  auto argument = dyn_cast<IntegerAttr>(attribute.getValue());
  if (!argument || !argument.getType().isSignlessInteger(64) ||
      argument.getValue().uge(graph.getNumArguments()) ||
      graph.getArgumentTypes()[argument.getInt()] != type)
    return op->emitOpError() << "expected result " << index
                             << " to update an argument of type " << type;
  return success();
}

} // namespace mlir::precast::qnn
