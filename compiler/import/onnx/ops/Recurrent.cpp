// Recurrent layers.

#include "compiler/import/decompose/Activations.h"
#include "compiler/import/decompose/Axes.h"
#include "compiler/import/decompose/Functions.h"
#include "compiler/import/decompose/Recurrence.h"
#include "compiler/import/onnx/Converter.h"

namespace mlir::precast::onnx {

using graph::getShape;
using Kind = AttributeKind;

namespace {

enum RecurrentInput : uint8_t {
  kInput,
  kInputWeights,
  kStateWeights,
  kBiases,
  kLengths,
  kHidden,
  kMemory,
  kPeepholes
};

enum class Direction : uint8_t { Forward, Reverse, Both };

struct Activation {
  StringRef name;
  Expr (*build)(Expr x, double alpha, double beta);
  /// The defaults of the parameters that it takes.
  std::optional<float> alpha = std::nullopt;
  std::optional<float> beta = std::nullopt;
};

using Activations = SmallVector<std::function<Value(Value)>, 6>;

} // namespace

static const Activation *findActivation(StringRef name) {
  static const Activation rows[] = {
      {"Affine",
       [](Expr x, double alpha, double beta) { return x * alpha + beta; }, 1,
       0},
      {"Elu", [](Expr x, double alpha, double) { return buildElu(x, alpha); },
       1},
      {"HardSigmoid", buildHardSigmoid, 0.2f, 0.5f},
      {"LeakyRelu",
       [](Expr x, double alpha, double) { return buildLeakyRelu(x, alpha); },
       0.01f},
      {"Relu", [](Expr x, double, double) { return x.clamp(0, INFINITY); }},
      {"ScaledTanh",
       [](Expr x, double alpha, double beta) {
         return buildTanh(x * beta) * alpha;
       },
       1, 1},
      {"Sigmoid", [](Expr x, double, double) { return buildSigmoid(x); }},
      {"Softplus", [](Expr x, double, double) { return buildSoftplus(x); }},
      {"Softsign", [](Expr x, double, double) { return buildSoftsign(x); }},
      {"Tanh", [](Expr x, double, double) { return buildTanh(x); }},
      {"ThresholdedRelu",
       [](Expr x, double alpha, double) {
         return buildThresholdedRelu(x, alpha);
       },
       1},
  };
  const Activation *row = llvm::find_if(rows, [&](const Activation &each) {
    return each.name.equals_insensitive(name);
  });
  return row == std::end(rows) ? nullptr : row;
}

/// Those of each direction in turn.
static FailureOr<Activations> readActivations(Node &node, Cell cell,
                                              int64_t directions) {
  static const std::vector<std::string_view> kDefaults[] = {
      {"Tanh"}, {"Sigmoid", "Tanh"}, {"Sigmoid", "Tanh", "Tanh"}};
  SmallVector<std::string_view> names;
  for (int64_t index = 0; index < directions; ++index)
    llvm::append_range(names, kDefaults[llvm::to_underlying(cell)]);
  if (node.has("activations")) {
    ArrayRef<std::string_view> given = node.getStrings("activations");
    // The schema of RNN has two by default, whatever the direction.
    if (cell == Cell::Plain && given.size() == 2)
      given = given.take_front(directions);
    if (given.size() != names.size())
      return node.emitError() << "expected " << names.size()
                              << " activation(s), found " << given.size();
    names.assign(given.begin(), given.end());
  }

  // Only an activation that takes a parameter uses one up.
  auto take = [](ArrayRef<float> &given, std::optional<float> fallback) {
    return fallback && !given.empty() ? given.consume_front()
                                      : fallback.value_or(0);
  };
  ArrayRef<float> alphas = node.getFloats("activation_alpha");
  ArrayRef<float> betas = node.getFloats("activation_beta");
  Activations activations;
  for (StringRef name : names) {
    const Activation *row = findActivation(name);
    if (!row)
      return node.emitError() << "the activation \"" << name << "\" is unknown";
    activations.push_back([&node, row, alpha = take(alphas, row->alpha),
                           beta = take(betas, row->beta)](Value x) -> Value {
      return row->build({node.getBuilder(), x}, alpha, beta);
    });
  }
  if (!alphas.empty() || !betas.empty())
    return node.emitError()
           << "there are more alphas or betas than the activations take";
  return activations;
}

/// The inputs, with time first and with zeros for the biases and states that
/// are left out.
static FailureOr<SmallVector<Value>> readInputs(Node &node, Cell cell,
                                                int64_t directions) {
  graph::Builder &builder = node.getBuilder();
  Location loc = node.getLoc();
  SmallVector<Value> inputs(node.getInputs());
  inputs.resize(kPeepholes + 1);
  int64_t layout = node.getInt("layout");
  if (layout != 0 && layout != 1)
    return node.emitError()
           << "expected 0 or 1 as \"layout\", found " << layout;
  for (size_t index : {kInput, kStateWeights, kHidden, kMemory}) {
    if (inputs[index] && failed(expectRank(inputs[index], 3, "an input", loc)))
      return failure();
    if (layout == 1 && index != kStateWeights)
      inputs[index] = builder.transpose(inputs[index], {1, 0, 2});
  }

  Extents shape = getExtents(inputs[kInput]);
  int64_t width = getShape(inputs[kStateWeights])[2];
  if (node.getInt("hidden_size", width) != width)
    return node.emitError()
           << "\"hidden_size\" is " << node.getInt("hidden_size")
           << ", but the weights have " << width;
  if (shape[0] == 0)
    return node.emitError() << "a sequence with no steps is not supported";
  int64_t rows = countGates(cell) * width;
  const struct {
    RecurrentInput index;
    StringRef name;
    Extents shape;
    bool isZeroByDefault = false;
  } expected[] = {
      {kInputWeights, "W", {directions, rows, shape[2].getMax()}},
      {kStateWeights, "R", {directions, rows, width}},
      {kBiases, "B", {directions, 2 * rows}, true},
      {kLengths, "sequence_lens", {shape[1]}},
      {kHidden, "initial_h", {directions, shape[1], width}, true},
      {kMemory, "initial_c", {directions, shape[1], width}, cell == Cell::Lstm},
      {kPeepholes, "P", {directions, 3 * width}},
  };
  for (const auto &row : expected) {
    Value &input = inputs[row.index];
    if (input && failed(expectShape(input, row.shape, row.name, loc)))
      return failure();
    if (input || !row.isZeroByDefault)
      continue;
    input = buildFilled(builder, 0, row.shape,
                        graph::getElementType(inputs[kInput]));
    if (!input)
      return failure();
  }
  return inputs;
}

static Recurrence takeDirection(Node &node, Cell cell, ArrayRef<Value> inputs,
                                int64_t direction) {
  graph::Builder &builder = node.getBuilder();
  auto take = [&](RecurrentInput index) {
    return takeAlong(builder, inputs[index], 0, direction);
  };
  Recurrence layer;
  layer.cell = cell;
  layer.inputWeights = take(kInputWeights);
  layer.stateWeights = take(kStateWeights);
  ArrayRef<int64_t> shape = getShape(layer.stateWeights);
  layer.inputBias = sliceAlong(builder, take(kBiases), 0, 0, shape[0]);
  layer.stateBias = sliceAlong(builder, take(kBiases), 0, shape[0], shape[0]);
  layer.peepholes = builder.reshape(take(kPeepholes), {3, shape[1]});
  if (node.has("clip"))
    layer.clip = node.getFloat("clip");
  layer.resetsProduct = node.getInt("linear_before_reset");
  layer.couplesGates = node.getInt("input_forget");
  return layer;
}

template <Cell TheCell>
static LogicalResult convertRecurrent(Node &node) {
  FailureOr<Direction> direction = node.getChoice<Direction>(
      "direction", {{"forward", Direction::Forward},
                    {"reverse", Direction::Reverse},
                    {"bidirectional", Direction::Both}});
  if (failed(direction))
    return failure();
  int64_t count = *direction == Direction::Both ? 2 : 1;
  FailureOr<Activations> activations = readActivations(node, TheCell, count);
  if (failed(activations))
    return failure();
  FailureOr<SmallVector<Value>> given = readInputs(node, TheCell, count);
  if (failed(given))
    return failure();

  graph::Builder &builder = node.getBuilder();
  ArrayRef<Value> inputs = *given;
  SmallVector<Value, 2> outputs, hiddens, memories;
  for (int64_t index = 0; index < count; ++index) {
    Recurrence layer = takeDirection(node, TheCell, inputs, index);
    size_t each = activations->size() / count;
    llvm::append_range(layer.activations,
                       ArrayRef(*activations).slice(index * each, each));
    layer.isReversed = *direction == Direction::Reverse || index == 1;
    RecurrentState state{takeAlong(builder, inputs[kHidden], 0, index),
                         takeAlong(builder, inputs[kMemory], 0, index)};
    outputs.push_back(buildRecurrence(builder, inputs[kInput], inputs[kLengths],
                                      layer, state));
    if (!outputs.back())
      return failure();
    hiddens.push_back(state.hidden);
    memories.push_back(state.memory);
  }

  int64_t layout = node.getInt("layout");
  Value output = stackAlong(builder, outputs, 1);
  if (failed(node.addResult(layout == 1 ? moveAxis(builder, output, 2, 0)
                                        : output)) ||
      failed(node.addResult(stackAlong(builder, hiddens, layout))))
    return failure();
  if (TheCell != Cell::Lstm)
    return success();
  return node.addResult(stackAlong(builder, memories, layout));
}

static std::vector<AttributeSpec>
withRecurrence(std::vector<AttributeSpec> attributes) {
  attributes.insert(attributes.end(), {{"activation_alpha", Kind::Floats},
                                       {"activation_beta", Kind::Floats},
                                       {"activations", Kind::Strings},
                                       {"clip", Kind::Float},
                                       {"direction", Kind::String},
                                       {"hidden_size", Kind::Int}});
  return attributes;
}

ArrayRef<Converter> getRecurrentConverters() {
  static const AttributeSpec layout{"layout", Kind::Int};
  static const AttributeSpec resetsProduct{"linear_before_reset", Kind::Int};
  static const AttributeSpec couplesGates{"input_forget", Kind::Int};
  static const Converter rows[] = {
      {"GRU",
       7,
       {3, 6},
       convertRecurrent<Cell::Gru>,
       withRecurrence({resetsProduct})},
      {"GRU",
       14,
       {3, 6},
       convertRecurrent<Cell::Gru>,
       withRecurrence({resetsProduct, layout})},
      {"LSTM",
       7,
       {3, 8},
       convertRecurrent<Cell::Lstm>,
       withRecurrence({couplesGates})},
      {"LSTM",
       14,
       {3, 8},
       convertRecurrent<Cell::Lstm>,
       withRecurrence({couplesGates, layout})},
      {"RNN", 7, {3, 6}, convertRecurrent<Cell::Plain>, withRecurrence({})},
      {"RNN",
       14,
       {3, 6},
       convertRecurrent<Cell::Plain>,
       withRecurrence({layout})},
  };
  return rows;
}

} // namespace mlir::precast::onnx
