#include "compiler/quantize/Equalization.h"

#include "dialects/graph/Constants.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::precast {

using namespace graph;

namespace {
struct Balance {
  /// From 0, which evens out the weights alone, to 1 for the activations alone.
  float strength;
  /// A channel that was quiet in calibration may not stay so.
  float leastShare;
};
} // namespace

static constexpr Balance kForFixedScales = {0.5, 1.0f / 16};
/// The outliers of a few tokens harm no other token, so they count for less.
static constexpr Balance kForTokenScales = {0.3, 1.0f / 256};

SmallVector<Layer> findAdjustableLayers(func::FuncOp method) {
  DenseMap<Attribute, int64_t> users;
  method.walk([&](Operation *op) {
    if (hasWeights(op))
      ++users[getConstantAttr(op->getOperand(1))];
  });
  SmallVector<Layer> layers;
  for (Operation &op : method.getOps())
    if (std::optional<Layer> layer = Layer::get(&op);
        layer && !layer->isBatched() &&
        users[getConstantAttr(layer->getWeights())] == 1)
      layers.push_back(*layer);
  return layers;
}

/// Whether scaling a channel of every operand scales that of the result alike.
static bool passesFactors(Operation *op) {
  if (!isa_and_nonnull<KernelOp>(op))
    return false;
  ArrayRef<int64_t> shape = getShape(op->getResult(0));
  if (shape.empty() || llvm::any_of(op->getOperands(), [&](Value operand) {
        return getShape(operand).take_back() != shape.take_back();
      }))
    return false;
  auto isScaleFree = [](const APFloat &value) {
    return value.isZero() || value.isInfinity();
  };
  return TypeSwitch<Operation *, bool>(op)
      .Case<AddOp, AvgPoolOp, MaxOp, MaxPoolOp, MinOp, ReduceMeanOp, ReshapeOp,
            SubOp>([](auto) { return true; })
      .Case([&](ClampOp clamp) {
        return isScaleFree(clamp.getMin()) && isScaleFree(clamp.getMax());
      })
      .Case([&](PadOp pad) {
        return isScaleFree(pad.getValue()) && pad.getBefore().back() == 0;
      })
      .Default(false);
}

SmallVector<ChannelGroup> findChannelGroups(func::FuncOp method) {
  SmallVector<Layer> layers = findAdjustableLayers(method);
  DenseSet<Operation *> adjustable;
  for (Layer layer : layers)
    adjustable.insert(layer.getOp());

  SmallVector<ChannelGroup> groups;
  DenseSet<Value> seen;
  for (Layer start : layers) {
    ChannelGroup group;
    bool isClosed = true;
    auto reach = [&](Value value) {
      if (seen.insert(value).second)
        group.tensors.push_back(value);
    };
    auto visit = [&](Operation *op, SmallVector<Layer> &ends) {
      if (adjustable.contains(op)) {
        ends.push_back(*Layer::get(op));
      } else if (passesFactors(op)) {
        reach(op->getResult(0));
        llvm::for_each(op->getOperands(), reach);
      } else {
        isClosed = false;
      }
    };
    reach(start.getOp()->getResult(0));
    // NOLINTNEXTLINE(modernize-loop-convert): the list grows.
    for (size_t index = 0; index < group.tensors.size(); ++index) {
      Value tensor = group.tensors[index];
      visit(tensor.getDefiningOp(), group.sources);
      // A constant or an input is no link between its users.
      if (!tensor.getDefiningOp<KernelOp>()) {
        seen.erase(tensor);
        continue;
      }
      for (Operation *user : tensor.getUsers())
        visit(user, group.sinks);
    }
    if (isClosed && !group.sinks.empty())
      groups.push_back(std::move(group));
  }
  return groups;
}

SmallVector<ChannelGroup> findTokenGroups(func::FuncOp method,
                                          const Widths &widths) {
  llvm::MapVector<Value, ChannelGroup> groups;
  for (Layer layer : findAdjustableLayers(method))
    if (widths.scalesTokens(layer.getOp())) {
      groups[layer.getInput()].tensors = {layer.getInput()};
      groups[layer.getInput()].sinks.push_back(layer);
    }
  return llvm::to_vector(llvm::make_second_range(groups));
}

/// Raises each input channel's entry to its greatest share of a column's scale.
static LogicalResult measureWeights(Layer layer,
                                    MutableArrayRef<float> shares) {
  FailureOr<ConstantData> data = evaluate(layer.getWeights());
  if (failed(data))
    return failure();
  ArrayRef<float> weights = data->getValues<float>();
  int64_t columns = layer.getColumns(), groups = layer.getGroups();
  int64_t inputs = layer.getInputChannels() / groups,
          outputs = columns / groups;
  ChannelIntervals extremes(columns);
  extremes.include(weights);
  auto gains = llvm::map_to_vector(llvm::seq(columns), [&](int64_t column) {
    return 1 / std::max(extremes[column].getMagnitude(), kMinScale);
  });
  for (int64_t row : llvm::seq(layer.getRows()))
    for (int64_t group : llvm::seq(groups)) {
      float &share = shares[group * inputs + row % inputs];
      for (int64_t column = group * outputs; column < (group + 1) * outputs;
           ++column)
        share = std::max(share, std::abs(weights[row * columns + column]) *
                                    gains[column]);
    }
  return success();
}

std::vector<float> chooseFactors(const ChannelGroup &group,
                                 ArrayRef<const ChannelIntervals *> intervals) {
  size_t channels = getShape(group.tensors.front()).back();
  std::vector<float> activations(channels), weights(channels);
  for (const ChannelIntervals *tensor : intervals) {
    float widest = tensor->merge().getMagnitude();
    if (widest >= kMaskMagnitude)
      return {};
    for (size_t channel = 0; widest > 0 && channel < channels; ++channel)
      activations[channel] = std::max(
          activations[channel], (*tensor)[channel].getMagnitude() / widest);
  }
  for (Layer sink : group.sinks)
    if (failed(measureWeights(sink, weights)))
      return {};

  auto [strength, leastShare] =
      group.sources.empty() ? kForTokenScales : kForFixedScales;
  std::vector<float> factors;
  for (auto [activation, weight] : llvm::zip(activations, weights))
    factors.push_back(std::pow(std::max(activation, leastShare), strength) /
                      std::pow(std::max(weight, leastShare), 1 - strength));
  return factors;
}

StringRef findUnbalancedLayer(ModuleOp module, const Recipe &recipe,
                              const NodeNames &names) {
  auto getFactors = [&](Operation *op, bool ofInput) -> ArrayRef<float> {
    auto entry = recipe.layers.find(names.get(op));
    if (entry == recipe.layers.end() || (ofInput && entry->second.dividesInput))
      return {};
    return ofInput ? entry->second.inputFactors : entry->second.outputFactors;
  };
  // A tensor in no group must have no factors.
  DenseMap<Value, ArrayRef<float>> expected;
  for (auto method : module.getOps<func::FuncOp>())
    for (const ChannelGroup &group : findChannelGroups(method))
      for (Value tensor : group.tensors)
        expected[tensor] =
            getFactors(group.sinks.front().getOp(), /*ofInput=*/true);
  StringRef unbalanced;
  module.walk([&](Operation *op) {
    if (unbalanced.empty() && Layer::get(op) &&
        (getFactors(op, /*ofInput=*/true) !=
             expected.lookup(op->getOperand(0)) ||
         getFactors(op, /*ofInput=*/false) !=
             expected.lookup(op->getResult(0))))
      unbalanced = names.get(op);
  });
  return unbalanced;
}

} // namespace mlir::precast
