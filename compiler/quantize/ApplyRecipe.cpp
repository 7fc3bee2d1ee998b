#include "compiler/quantize/ApplyRecipe.h"

#include "compiler/quantize/Equalization.h"
#include "compiler/quantize/StateEncodings.h"
#include "dialects/graph/Reports.h"
#include "mlir/Transforms/Passes.h"

namespace mlir::precast {

using namespace graph;

namespace {
/// Replaces ops one at a time. Their float results live on as `dequantize` ops,
/// most of which end up unused.
class Rewriter {
public:
  Rewriter(const Recipe &recipe, const NodeNames &names, NarrowWeights &narrow,
           Form form)
      : recipe(recipe), names(names), narrow(narrow), form(form) {}

  LogicalResult rewrite(Operation *op, const OpPlan &plan) {
    OpBuilder opBuilder(op);
    graph::Builder builder(opBuilder, op->getLoc());
    SmallVector<Value> operands(op->getOperands());
    for (auto [operand, encoding] : llvm::zip(operands, plan.operands))
      if (encoding)
        operand = builder.convert<QuantizeOp>(
            quantized.lookup_or(operand, operand), encoding);

    if (plan.normScale)
      operands =
          encodeNormOperands(builder, op, operands.front(), *plan.normScale);

    Value result;
    if (std::optional<Layer> layer = Layer::get(op);
        layer && plan.operands.size() < 2)
      result = buildLayer(builder, *layer, operands.front(), plan,
                          recipe.layers.lookup(names.get(op)), narrow, form);
    else if (plan.result && form == Form::Simulated)
      result = simulate(builder, op, operands, plan.result);
    else if (plan.result)
      result = builder.retype(op, operands, plan.result);
    else
      result = buildTableLookup(builder, cast<GatherOp>(op), plan.weights,
                                narrow, form);
    if (!result)
      return failure();

    if (result == op->getResult(0))
      return success();

    Value real = result;
    if (isQuantized(result)) {
      real = DequantizeOp::create(opBuilder, op->getLoc(),
                                  op->getResult(0).getType(), result);
      quantized[real] = result;
    }
    op->getResult(0).replaceAllUsesWith(real);
    return success();
  }

private:
  static Value simulate(graph::Builder &builder, Operation *op,
                        SmallVector<Value> operands, Type result) {
    Type f32 = builder.getOpBuilder().getF32Type();
    for (Value &operand : operands) {
      // An NPU fuses a clamp only if no encoding comes before it.
      auto rounding = operand.getDefiningOp<QuantizeOp>();
      if (isa<ClampOp>(op) && rounding && getElementType(operand) == result)
        operand = rounding.getInput();
      if (isQuantized(operand))
        operand = builder.convert<DequantizeOp>(operand, f32);
    }
    return builder.convert<QuantizeOp>(builder.retype(op, operands, f32),
                                       result);
  }

  const Recipe &recipe;
  const NodeNames &names;
  NarrowWeights &narrow;
  Form form;
  /// The quantized form of each float value that was made so.
  DenseMap<Value, Value> quantized;
};
} // namespace

/// Tells `precast compare` which tensors no longer hold the model's values.
static void reportFactors(func::FuncOp method, const Recipe &recipe,
                          const NodeNames &names) {
  mlir::Builder builder(method.getContext());
  SmallVector<Attribute> entries;
  auto report = [&](ArrayRef<Value> tensors, ArrayRef<float> factors) {
    llvm::SetVector<StringRef> nodes;
    for (Value tensor : tensors)
      nodes.insert_range(getSourceNames(tensor.getLoc()));
    if (!factors.empty() && !nodes.empty())
      entries.push_back(builder.getDictionaryAttr(
          {{"nodes", builder.getStrArrayAttr(nodes.getArrayRef())},
           {"factors", builder.getDenseF32ArrayAttr(factors)}}));
  };
  for (const ChannelGroup &group : findChannelGroups(method)) {
    auto source = recipe.layers.find(names.get(group.sources.front().getOp()));
    if (source != recipe.layers.end())
      report(group.tensors, source->second.outputFactors);
  }
  DenseSet<Value> smoothed;
  for (Layer layer : findAdjustableLayers(method))
    if (auto own = recipe.layers.find(names.get(layer.getOp()));
        own != recipe.layers.end() && own->second.dividesInput &&
        smoothed.insert(layer.getInput()).second)
      report(layer.getInput(), own->second.inputFactors);
  if (!entries.empty())
    method->setDiscardableAttr(kEqualizedAttrName,
                               builder.getArrayAttr(entries));
}

LogicalResult applyRecipe(ModuleOp module, const Recipe &recipe,
                          NarrowWeights &narrow, Form form) {
  auto backends = createBackends(module);
  if (failed(backends))
    return failure();
  NodeNames names(module);
  for (auto method : module.getOps<func::FuncOp>()) {
    reportFactors(method, recipe, names);
    EncodingPlan plan(method, recipe, names, *backends);
    Rewriter rewriter(recipe, names, narrow, form);
    for (const auto &[op, opPlan] : plan.getOps())
      if (failed(rewriter.rewrite(op, opPlan)))
        return failure();
  }
  if (form == Form::Integer)
    narrowStates(module);
  PassManager passes(module.getContext());
  passes.addPass(createCanonicalizerPass());
  passes.addPass(createCSEPass());
  return passes.run(module);
}

} // namespace mlir::precast
