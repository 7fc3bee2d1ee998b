#include "compiler/quantize/StateEncodings.h"

#include "dialects/graph/Constants.h"
#include "dialects/graph/States.h"

namespace mlir::precast {

using namespace graph;

/// That of `value`, or of the tensor whose encoding it keeps. It may be null.
static TensorRecipe *findRange(Value value, const NodeNames &names,
                               Recipe &recipe) {
  if (auto own = recipe.tensors.find(names.get(value));
      own != recipe.tensors.end())
    return &own->second;
  Operation *op = value.getDefiningOp();
  return op && op->hasTrait<KeepsEncoding>()
             ? findRange(op->getOperand(0), names, recipe)
             : nullptr;
}

void unifyStateRanges(ModuleOp module, const NodeNames &names, Recipe &recipe) {
  for (const auto &[name, uses] : getStates(module)) {
    SmallVector<TensorRecipe *> sides;
    for (const StateUse &use : uses) {
      sides.push_back(findRange(use.before, names, recipe));
      if (use.after)
        sides.push_back(findRange(use.after->get(), names, recipe));
    }
    llvm::erase(sides, nullptr);
    TensorRecipe all;
    for (const TensorRecipe *side : sides) {
      all.observed.include(side->observed);
      all.range.include(side->range);
    }
    for (TensorRecipe *side : sides)
      *side = all;
  }
}

/// The type that all the next values are dequantized from, or null.
static Type findCommonEncoding(ArrayRef<StateUse> uses) {
  Type common;
  for (const StateUse &use : uses) {
    if (!use.after)
      continue;
    auto real = use.after->get().getDefiningOp<DequantizeOp>();
    Type own = real ? getElementType(real.getInput()) : nullptr;
    if (!own || (common && own != common) || isPacked(own) ||
        Encoding::get(own).axis >= 0)
      return nullptr;
    common = own;
  }
  return common;
}

static bool holdsInitialValues(Type type, const StateUse &use) {
  if (!use.getInitial())
    return true;
  FailureOr<ConstantData> data = evaluate(use.getInitial(), std::nullopt);
  Encoding encoding = Encoding::get(type);
  return succeeded(data) &&
         llvm::all_of(data->getValues<float>(), [&](float value) {
           float stored = value / encoding.getScale() + encoding.getZeroPoint();
           return stored > encoding.lowest - 1 && stored < encoding.highest + 1;
         });
}

static void narrow(const StateUse &use, Type encoding) {
  func::FuncOp function = use.getFunction();
  auto ops = OpBuilder::atBlockBegin(&function.front());
  graph::Builder builder(ops, NameLoc::get(use.name));
  BlockArgument before = use.before;
  RankedTensorType real = getTensorType(before);
  Value initial =
      use.getInitial()
          ? builder.constant(use.getInitial())
          : builder.broadcast(builder.constant(0.0f, Shape()), real.getShape());
  use.setInitial(
      getConstantAttr(builder.convert<QuantizeOp>(initial, encoding)));

  before.setType(real.clone(encoding));
  auto values = DequantizeOp::create(ops, builder.getLoc(), real, before);
  before.replaceAllUsesExcept(values, values);
  if (use.after)
    use.after->set(use.after->get().getDefiningOp<DequantizeOp>().getInput());
  function.setType(
      ops.getFunctionType(function.front().getArgumentTypes(),
                          function.front().getTerminator()->getOperandTypes()));
}

void narrowStates(ModuleOp module) {
  for (const auto &[name, uses] : getStates(module))
    if (Type encoding = findCommonEncoding(uses);
        encoding && getElementType(uses.front().before).isF32() &&
        holdsInitialValues(encoding, uses.front()))
      for (const StateUse &use : uses)
        narrow(use, encoding);
}

} // namespace mlir::precast
