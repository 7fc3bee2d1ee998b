#include "compiler/import/Models.h"

#include "compiler/import/GrowingStates.h"
#include "compiler/import/StatePairs.h"
#include "compiler/import/Variants.h"
#include "dialects/graph/Constants.h"
#include "dialects/graph/GraphOps.h"
#include "dialects/graph/States.h"

namespace mlir::precast {

static OwningOpRef<ModuleOp> importAll(const ModelOptions &models,
                                       const ImportOptions &common,
                                       MLIRContext *context) {
  Location loc = UnknownLoc::get(context);
  OwningOpRef<ModuleOp> module = ModuleOp::create(loc);
  std::set<std::string> usedDims, methods;
  for (const ModelFile &file : models.files) {
    if (!methods.emplace(getMethodName(file)).second) {
      emitError(loc) << "two models are the method " << getMethodName(file);
      return nullptr;
    }
    if (failed(importVariants(models, file, common, *module, usedDims)))
      return nullptr;
  }
  for (const std::string &key : llvm::make_first_range(models.dims))
    if (!usedDims.count(key)) {
      emitError(loc) << "--dim names \"" << key
                     << "\", which applies to the inputs of no model";
      return nullptr;
    }
  if (failed(graph::verifyStates(*module)))
    return nullptr;
  return module;
}

/// Gives each state the first initial values that any method has for it.
static LogicalResult joinInitialValues(ArrayRef<graph::StateUse> uses) {
  Location loc = UnknownLoc::get(uses.front().name.getContext());
  auto given = llvm::filter_to_vector(
      uses, [](const graph::StateUse &use) { return use.getInitial(); });
  if (given.empty() || uses.size() == 1)
    return success();
  TypedAttr initial = given.front().getInitial();
  FailureOr<graph::ConstantData> first = graph::evaluate(initial, loc);
  for (const graph::StateUse &use : ArrayRef(given).drop_front()) {
    FailureOr<graph::ConstantData> own =
        succeeded(first) ? graph::evaluate(use.getInitial(), loc)
                         : FailureOr<graph::ConstantData>();
    if (failed(own))
      return failure();
    if (own->getBytes() == first->getBytes())
      continue;
    emitWarning(loc) << "the models start the state \"" << use.name.getValue()
                     << "\" with different values; those of the first are used";
    break;
  }
  for (const graph::StateUse &use : uses)
    use.setInitial(initial);
  return success();
}

OwningOpRef<ModuleOp> importModels(const ModelOptions &models,
                                   const ImportOptions &common,
                                   Coverage coverage, MLIRContext *context) {
  if (models.files.empty() ||
      (models.files.size() > 1 && !common.aimetEncodings.empty())) {
    emitError(UnknownLoc::get(context))
        << (models.files.empty() ? "there is no model"
                                 : "--aimet-encodings is for a single model");
    return nullptr;
  }
  OwningOpRef<ModuleOp> module = importAll(models, common, context);
  if (!module)
    return nullptr;
  if (auto states = graph::getStates(*module);
      !states.empty() && models.files.size() > 1) {
    // A model that only reads one of these took it for a constant.
    ImportOptions sharing = common;
    for (StringAttr name : states.keys())
      sharing.sharedStates.insert(name.str());
    module = importAll(models, sharing, context);
  }
  if (!module ||
      failed(bindStatePairs(*module, models.states,
                            coverage == Coverage::WholeProgram)) ||
      failed(boundGrowingStates(*module)) ||
      failed(graph::verifyStates(*module)))
    return nullptr;
  for (const auto &[name, uses] : graph::getStates(*module))
    if (failed(joinInitialValues(uses)))
      return nullptr;
  return module;
}

} // namespace mlir::precast
