#include "compiler/quantize/Recipe.h"

#include "dialects/graph/Constants.h"

namespace mlir::precast {

using namespace graph;

RoundedWeights RoundedWeights::adopt(Rounding rounding, WeightFormat format,
                                     RankedTensorType weights) {
  ArrayRef bytes(reinterpret_cast<const char *>(rounding.values.data()),
                 rounding.values.size());
  return {format,
          copyToAttr(weights.clone(IntegerType::get(weights.getContext(), 8)),
                     bytes),
          std::move(rounding.scales), std::move(rounding.biasCorrection)};
}

static Value divideColumns(graph::Builder &builder, Value value,
                           ArrayRef<float> factors) {
  return factors.empty()
             ? value
             : builder.binary<DivOp>(value,
                                     builder.constant(factors, factors.size()));
}

Value LayerRecipe::adjustWeights(Layer layer, graph::Builder &builder) const {
  Value weights = layer.getWeights();
  if (!inputFactors.empty()) {
    // An input channel meets some of the rows, in the columns of its group.
    int64_t groups = layer.getGroups(),
            inputs = layer.getInputChannels() / groups;
    Value factors = builder.transposeMatrices(
        builder.constant(inputFactors, {groups, inputs}));
    weights = builder.reshape(weights, {layer.getTaps(), inputs, groups,
                                        layer.getColumns() / groups});
    weights = builder.binary<MulOp>(
        weights, builder.reshape(factors, {inputs, groups, 1}));
    weights = builder.reshape(weights, getShape(layer.getWeights()));
  }
  return divideColumns(builder, weights, outputFactors);
}

Value LayerRecipe::adjustBias(Layer layer, graph::Builder &builder) const {
  return layer.getBias()
             ? divideColumns(builder, layer.getBias(), outputFactors)
             : nullptr;
}

const Precision *Recipe::findOverride(Operation *op,
                                      const NodeNames &names) const {
  for (const Override &each : llvm::reverse(overrides))
    if (names.matches(each.nodes, op))
      return each.precision;
  return nullptr;
}

const Precision &Recipe::getPrecision(Operation *op,
                                      const NodeNames &names) const {
  const Precision *own = findOverride(op, names);
  return own ? *own : *scheme;
}

} // namespace mlir::precast
