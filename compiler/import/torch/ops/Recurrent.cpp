// LSTMs, GRUs and plain recurrent layers, and their single steps.

#include "compiler/import/decompose/Activations.h"
#include "compiler/import/decompose/Axes.h"
#include "compiler/import/decompose/Functions.h"
#include "compiler/import/decompose/Recurrence.h"
#include "compiler/import/torch/Converter.h"

namespace mlir::precast::torch {

using graph::Shape;

/// For each gate that `Recurrence` wants, its position in PyTorch's weights.
static Shape getGateOrder(Cell cell) {
  return cell == Cell::Lstm  ? Shape{0, 3, 1, 2}
         : cell == Cell::Gru ? Shape{1, 0, 2}
                             : Shape{0};
}

static Expr buildRelu(Expr x) { return x.clamp(0, INFINITY); }

/// One direction of one layer. `parameters` holds the two weights, and perhaps
/// the two biases.
static Value runLayer(Node &node, Cell cell, Expr (*activation)(Expr),
                      ArrayRef<Value> parameters, bool isReversed, Value input,
                      RecurrentState &state) {
  graph::Builder &builder = node.getBuilder();
  Location loc = node.getLoc();
  if (!input || !state.hidden || llvm::is_contained(parameters, Value()) ||
      failed(expectRank(input, 3, "input", loc)) ||
      failed(expectRank(state.hidden, 2, "state", loc)))
    return nullptr;
  ArrayRef<int64_t> shape = graph::getShape(input);
  int64_t width = graph::getShape(state.hidden)[1],
          rows = countGates(cell) * width;
  if (shape[0] == 0)
    return node.fail("the sequence is empty");

  Shape shapes[] = {{rows, shape[2]}, {rows, width}, {rows}, {rows}};
  SmallVector<Value, 4> reordered;
  for (auto [index, expected] : llvm::enumerate(shapes)) {
    Value all =
        index < parameters.size()
            ? parameters[index]
            : buildFilled(builder, 0, expected, graph::getElementType(input));
    if (!all || failed(expectShape(all, expected, "weights", loc)))
      return nullptr;
    reordered.push_back(builder.concat(
        llvm::map_to_vector(getGateOrder(cell),
                            [&](int64_t gate) {
                              return sliceAlong(builder, all, 0, gate * width,
                                                width);
                            }),
        0));
  }
  Recurrence layer{cell,         reordered[0], reordered[1],
                   reordered[2], reordered[3], /*peepholes=*/nullptr,
                   {},           std::nullopt};
  for (auto *function : {cell == Cell::Plain ? activation : buildSigmoid,
                         activation, activation})
    layer.activations.emplace_back(
        [&node, function](Value x) -> Value { return function(node.wrap(x)); });
  layer.isReversed = isReversed;
  layer.resetsProduct = true;
  return buildRecurrence(builder, input, /*lengths=*/nullptr, layer, state);
}

/// The hidden state, and an LSTM's memory.
static SmallVector<Value> getStates(Node &node, Cell cell) {
  SmallVector<Value> states = cell == Cell::Lstm
                                  ? node.getTensors("hx")
                                  : SmallVector<Value>{node.get("hx")};
  if (states.size() != (cell == Cell::Lstm ? 2 : 1) ||
      llvm::is_contained(states, Value()))
    node.fail("expected an initial state");
  return states;
}

template <Cell Kind, Expr (*Activation)(Expr) = buildTanh>
static Value convertStep(Node &node) {
  SmallVector<Value> states = getStates(node, Kind), parameters;
  for (StringRef name : {"w_ih", "w_hh", "b_ih", "b_hh"})
    if (node.has(name) || name.starts_with("w"))
      parameters.push_back(node.get(name));
  if (node.hasFailed())
    return nullptr;
  RecurrentState state{states.front(),
                       Kind == Cell::Lstm ? states.back() : nullptr};
  if (!runLayer(node, Kind, Activation, parameters, /*isReversed=*/false,
                addAxis(node.getBuilder(), node.get("input"), 0), state))
    return nullptr;
  node.furtherResults = {state.memory};
  return state.hidden;
}

template <Cell Kind, Expr (*Activation)(Expr) = buildTanh>
static Value convertStack(Node &node) {
  graph::Builder &builder = node.getBuilder();
  SmallVector<Value> states = getStates(node, Kind),
                     parameters = node.getTensors("params");
  size_t directions = node.getInt("bidirectional") ? 2 : 1,
         perLayer = node.getInt("has_biases") ? 4 : 2;
  size_t count = parameters.size() / perLayer;
  if (node.getInt("train") && node.getNumber("dropout") != 0)
    return node.fail(
        "training mode is not supported; call eval() before exporting");
  if (node.hasFailed() || count == 0 ||
      parameters.size() != perLayer * directions * node.getInt("num_layers"))
    return node.fail("projections are not supported; call run_decompositions() "
                     "before saving");
  for (Value state : states)
    if (failed(expectRank(state, 3, "state", node.getLoc())))
      return nullptr;
  auto toTimeFirst = [&](Value x) {
    return node.getInt("batch_first") ? builder.transpose(x, {1, 0, 2}) : x;
  };

  Value sequence = toTimeFirst(node.get("input"));
  SmallVector<Value> hiddens, memories, outputs;
  for (size_t index = 0; index < count; ++index) {
    RecurrentState state{takeAlong(builder, states.front(), 0, index),
                         Kind == Cell::Lstm
                             ? takeAlong(builder, states.back(), 0, index)
                             : nullptr};
    outputs.push_back(
        runLayer(node, Kind, Activation,
                 ArrayRef(parameters).slice(index * perLayer, perLayer),
                 index % directions == 1, sequence, state));
    hiddens.push_back(state.hidden);
    memories.push_back(state.memory);
    if (outputs.size() == directions)
      sequence = builder.concat(std::exchange(outputs, {}), 2);
  }
  node.furtherResults = {stackAlong(builder, hiddens, 0),
                         stackAlong(builder, memories, 0)};
  return toTimeFirst(sequence);
}

ArrayRef<Converter> getRecurrentConverters() {
  constexpr StringLiteral stack = "input hx params has_biases num_layers "
                                  "dropout train bidirectional batch_first";
  constexpr StringLiteral step = "input hx w_ih w_hh b_ih b_hh";
  static const Converter rows[] = {
      {"lstm", stack, convertStack<Cell::Lstm>},
      {"gru", stack, convertStack<Cell::Gru>},
      {"rnn_tanh", stack, convertStack<Cell::Plain>},
      {"rnn_relu", stack, convertStack<Cell::Plain, buildRelu>},
      {"lstm_cell", step, convertStep<Cell::Lstm>},
      {"gru_cell", step, convertStep<Cell::Gru>},
      {"rnn_tanh_cell", step, convertStep<Cell::Plain>},
      {"rnn_relu_cell", step, convertStep<Cell::Plain, buildRelu>},
  };
  return rows;
}

} // namespace mlir::precast::torch
