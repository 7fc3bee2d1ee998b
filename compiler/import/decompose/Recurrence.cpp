#include "compiler/import/decompose/Recurrence.h"

#include "compiler/import/decompose/Axes.h"
#include "compiler/import/decompose/Indexing.h"
#include "compiler/import/decompose/Loops.h"
#include "compiler/import/decompose/Products.h"

namespace mlir::precast {

using graph::getShape;

int64_t countGates(Cell cell) {
  static constexpr int64_t kGates[] = {1, 3, 4};
  return kGates[llvm::to_underlying(cell)];
}

namespace {

class Stepper {
public:
  Stepper(graph::Builder &builder, const Recurrence &layer);

  /// The input's part of every gate, as [steps, batch, gates * hidden].
  Value project(Value input);
  RecurrentState step(Value projected, RecurrentState state);

private:
  Value add(Value lhs, Value rhs) {
    return builder.binary<graph::AddOp>(lhs, rhs);
  }
  Value sub(Value lhs, Value rhs) {
    return builder.binary<graph::SubOp>(lhs, rhs);
  }
  Value mul(Value lhs, Value rhs) {
    return builder.binary<graph::MulOp>(lhs, rhs);
  }
  Value multiply(Value lhs, Value rhs, Value bias = nullptr) {
    return buildAffine(builder, lhs, rhs, bias);
  }
  /// Some gates' part of the last axis.
  Value takeGates(Value all, int64_t first, int64_t count = 1) {
    if (!all)
      return nullptr;
    return sliceAlong(builder, all, int64_t(getShape(all).size()) - 1,
                      first * width, count * width);
  }
  Value activate(size_t index, Value input) {
    if (layer.clip)
      input = builder.clamp(input, -*layer.clip, *layer.clip);
    return layer.activations[index](input);
  }
  Value stepGru(Value projected, Value hidden);
  RecurrentState stepLstm(Value projected, RecurrentState state);

  graph::Builder &builder;
  const Recurrence &layer;
  int64_t width;
  /// Transposed once, for all steps. A GRU's candidate has its own.
  Value gateWeights;
  Value candidateWeights;
  /// What a GRU resets, and so cannot add ahead of the steps.
  Value candidateBias;
};

} // namespace

Stepper::Stepper(graph::Builder &builder, const Recurrence &layer)
    : builder(builder), layer(layer), width(getShape(layer.stateWeights)[1]),
      gateWeights(builder.transpose(layer.stateWeights, {1, 0})) {
  if (layer.cell != Cell::Gru)
    return;
  candidateWeights = takeGates(gateWeights, 2);
  gateWeights = takeGates(gateWeights, 0, 2);
  if (layer.resetsProduct)
    candidateBias = takeGates(layer.stateBias, 2);
}

Value Stepper::project(Value input) {
  Value stateBias = layer.stateBias;
  if (candidateBias)
    stateBias = builder.pad(takeGates(stateBias, 0, 2), {0}, {width});
  Value bias = add(layer.inputBias, stateBias);
  if (!bias)
    return nullptr;
  Extents shape = getExtents(input);
  Value rows = builder.reshape(input, {shape[0] * shape[1], shape[2]});
  return builder.reshape(
      multiply(rows, builder.transpose(layer.inputWeights, {1, 0}), bias),
      {shape[0], shape[1], countGates(layer.cell) * width});
}

Value Stepper::stepGru(Value projected, Value hidden) {
  Value gates = activate(
      0, add(takeGates(projected, 0, 2), multiply(hidden, gateWeights)));
  Value update = takeGates(gates, 0), reset = takeGates(gates, 1);
  if (!reset)
    return nullptr;
  Value recalled =
      layer.resetsProduct
          ? mul(reset, multiply(hidden, candidateWeights, candidateBias))
          : multiply(mul(reset, hidden), candidateWeights);
  Value candidate = activate(1, add(takeGates(projected, 2), recalled));
  return add(candidate, mul(update, sub(hidden, candidate)));
}

RecurrentState Stepper::stepLstm(Value projected, RecurrentState state) {
  enum Gate : uint8_t { kInput, kOutput, kForget, kCandidate };
  Value gates = add(projected, multiply(state.hidden, gateWeights));
  if (!gates)
    return {};
  auto open = [&](Gate gate, Value memory) {
    Value sum = takeGates(gates, gate);
    if (layer.peepholes)
      sum = add(sum, mul(memory, takeAlong(builder, layer.peepholes, 0, gate)));
    return activate(0, sum);
  };
  Value admitted = open(kInput, state.memory);
  Value kept = layer.couplesGates
                   ? sub(state.memory, mul(admitted, state.memory))
                   : mul(open(kForget, state.memory), state.memory);
  Value memory =
      add(kept, mul(admitted, activate(1, takeGates(gates, kCandidate))));
  return {mul(open(kOutput, memory), layer.activations[2](memory)), memory};
}

RecurrentState Stepper::step(Value projected, RecurrentState state) {
  if (layer.cell == Cell::Lstm)
    return stepLstm(projected, state);
  if (layer.cell == Cell::Gru)
    return {stepGru(projected, state.hidden), nullptr};
  return {activate(0, add(projected, multiply(state.hidden, gateWeights))),
          nullptr};
}

Value buildRecurrence(graph::Builder &builder, Value input, Value lengths,
                      const Recurrence &layer, RecurrentState &state) {
  if (failed(expectShape(
          state.hidden, {getExtents(input)[1], getShape(layer.stateWeights)[1]},
          "a state", builder.getLoc())))
    return nullptr;
  Extent steps = getExtents(input)[0], batch = getExtents(input)[1];
  if (lengths) {
    lengths = builder.reshape(buildRangeCheck(builder, lengths, steps + 1),
                              {batch, 1});
    if (!lengths)
      return nullptr;
  }
  Stepper stepper(builder, layer);
  Value projected = stepper.project(input);
  if (!projected)
    return nullptr;

  SmallVector<Value> initial = {state.hidden};
  if (layer.cell == Cell::Lstm)
    initial.push_back(state.memory);
  auto step = [&](Value count,
                  ValueRange carried) -> FailureOr<SmallVector<Value>> {
    Value time = layer.isReversed ? countDown(builder, count, steps) : count;
    RecurrentState next = stepper.step(takeStep(builder, projected, 0, time),
                                       {carried.front(), carried.back()});
    SmallVector<Value> results = {next.hidden, next.memory};
    results.truncate(carried.size());
    results.push_back(next.hidden);
    if (lengths) {
      Value isActive = builder.compare(graph::Comparison::Less, time, lengths);
      Value zero = buildFilled(builder, 0, {}, graph::getElementType(input));
      for (auto [index, result] : llvm::enumerate(results))
        result = builder.select(isActive, result,
                                index < carried.size() ? carried[index] : zero);
    }
    if (llvm::is_contained(results, Value()))
      return failure();
    return results;
  };
  FailureOr<SmallVector<Value>> results =
      buildSteps(builder, steps, initial, step);
  if (failed(results))
    return nullptr;
  state.hidden = results->front();
  if (layer.cell == Cell::Lstm)
    state.memory = (*results)[1];
  return layer.isReversed ? reverseAlong(builder, results->back(), 0)
                          : results->back();
}

} // namespace mlir::precast
