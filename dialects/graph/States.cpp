#include "dialects/graph/States.h"

#include "dialects/graph/Constants.h"
#include "dialects/graph/GraphOps.h"

namespace mlir::precast::graph {

TypedAttr StateUse::getInitial() const {
  return getFunction().getArgAttrOfType<TypedAttr>(before.getArgNumber(),
                                                   kStateAttrName);
}

void StateUse::setInitial(TypedAttr values) const {
  getFunction().setArgAttr(before.getArgNumber(), kStateAttrName,
                           values ? Attribute(values)
                                  : UnitAttr::get(name.getContext()));
}

bool isStateArgument(func::FuncOp function, unsigned index) {
  return function.getArgAttr(index, kStateAttrName) != nullptr;
}

bool isStateResult(func::FuncOp function, unsigned index) {
  return function.getResultAttr(index, kNextStateAttrName) != nullptr;
}

SmallVector<Value> getOutputs(func::FuncOp function) {
  SmallVector<Value> outputs;
  for (OpOperand &result : function.front().getTerminator()->getOpOperands())
    if (!isStateResult(function, result.getOperandNumber()))
      outputs.push_back(result.get());
  return outputs;
}

SmallVector<StateUse> getStateUses(func::FuncOp function) {
  SmallVector<StateUse> uses;
  if (!function.getBody().hasOneBlock())
    return uses;
  DenseMap<Attribute, OpOperand *> results;
  for (OpOperand &result : function.front().getTerminator()->getOpOperands())
    if (result.getOperandNumber() < function.getNumResults())
      if (Attribute name = function.getResultAttr(result.getOperandNumber(),
                                                  kNextStateAttrName))
        results[name] = &result;
  for (auto [index, argument] : llvm::enumerate(function.getArguments()))
    if (isStateArgument(function, index)) {
      auto name = function.getArgAttrOfType<StringAttr>(
          index, GraphDialect::kNameAttrName);
      uses.push_back({name, argument, results.lookup(name)});
    }
  return uses;
}

llvm::MapVector<StringAttr, SmallVector<StateUse>> getStates(ModuleOp module) {
  llvm::MapVector<StringAttr, SmallVector<StateUse>> states;
  for (auto function : module.getOps<func::FuncOp>())
    for (const StateUse &use : getStateUses(function))
      states[use.name].push_back(use);
  return states;
}

static InFlightDiagnostic emitErrorAbout(const StateUse &use) {
  return emitError(use.getFunction().getLoc())
         << "the state \"" << use.name.getValue() << "\" ";
}

/// As in "[1, 8] of 'f32'".
static Diagnostic &describe(InFlightDiagnostic &error, Value value) {
  return *error.getUnderlyingDiagnostic()
         << formatShape(getExtents(value)) << " of " << getElementType(value);
}

static LogicalResult verifyUse(const StateUse &use) {
  if (!isValidTensor(use.before.getType()) || varies(use.before) ||
      (use.after && !isValidTensor(use.after->get().getType())))
    return emitErrorAbout(use) << "must be a tensor of a static shape";
  Attribute initial =
      use.getFunction().getArgAttr(use.before.getArgNumber(), kStateAttrName);
  if (!isa<UnitAttr>(initial) &&
      (!isConstantAttr(initial) ||
       use.getInitial().getType() != getStorageType(getTensorType(use.before))))
    return emitErrorAbout(use) << "must start as values of its own type";
  if (!use.after || use.after->get().getType() == use.before.getType())
    return success();
  InFlightDiagnostic error = emitErrorAbout(use);
  describe(error << "is ", use.before) << ", but its next value is ";
  describe(error, use.after->get()) << "; a state keeps its shape and type";
  return error;
}

static LogicalResult verifyFunction(func::FuncOp function) {
  DenseSet<StringAttr> names;
  int64_t written = 0;
  for (const StateUse &use : getStateUses(function)) {
    if (!use.name || !names.insert(use.name).second)
      return function.emitError("each state needs a name of its own");
    if (failed(verifyUse(use)))
      return failure();
    written += use.after != nullptr;
  }
  if (written !=
      llvm::count_if(llvm::seq(function.getNumResults()), [&](unsigned index) {
        return isStateResult(function, index);
      }))
    return function.emitError() << "each " << kNextStateAttrName
                                << " must name another of its states";
  return success();
}

LogicalResult verifyStates(ModuleOp module) {
  for (auto function : module.getOps<func::FuncOp>())
    if (failed(verifyFunction(function)))
      return failure();
  for (const auto &[name, uses] : getStates(module))
    for (const StateUse &use : uses) {
      const StateUse &first = uses.front();
      if (use.before.getType() == first.before.getType())
        continue;
      InFlightDiagnostic error = emitErrorAbout(use);
      describe(error << "is ", first.before)
          << " in " << first.getFunction().getName() << ", but ";
      describe(error, use.before) << " in " << use.getFunction().getName();
      return error;
    }
  return success();
}

} // namespace mlir::precast::graph
