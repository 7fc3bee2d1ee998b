// Branches and loops. They are inlined for as far as their course is known when
// compiling.

#include "compiler/import/decompose/Axes.h"
#include "compiler/import/decompose/Expr.h"
#include "compiler/import/decompose/Loops.h"
#include "compiler/import/onnx/Containers.h"
#include "compiler/import/onnx/Converter.h"
#include "compiler/import/onnx/Types.h"
#include "compiler/import/onnx/ops/Bodies.h"
#include "dialects/graph/SizeFolding.h"

namespace mlir::precast::onnx {

using graph::getShape;
using Kind = AttributeKind;
using Values = SmallVector<Value>;

/// `value` decides the node's course, and must be one integer of `bits` bits.
static LogicalResult verifyDecision(Node &node, Value value, unsigned bits,
                                    StringRef role) {
  if (failed(expectTensors(value, role, node.getLoc())))
    return failure();
  Type expected = node.getBuilder().getOpBuilder().getIntegerType(bits);
  RankedTensorType type = graph::getTensorType(value);
  if (type.getElementType() == expected && type.getNumElements() == 1)
    return success();
  return node.emitError() << "expected one " << describeElementType(expected)
                          << " as " << role << ", found " << describeType(type);
}

template <typename T>
static std::optional<T> matchConstant(Value value) {
  FailureOr<graph::ConstantData> data = graph::evaluate(value);
  return failed(data) ? std::nullopt
                      : std::optional(data->getValues<T>().front());
}

static LogicalResult expectRunTimeTensors(Node &node, ArrayRef<Value> values) {
  return expectTensors(values, "the results of control flow at run time",
                       node.getLoc());
}

static LogicalResult verifySameTypes(Node &node, ValueRange first,
                                     ValueRange second, StringRef subject) {
  for (auto [index, one, other] : llvm::enumerate(first, second))
    if (one.getType() != other.getType())
      return node.emitError()
             << subject << ' ' << index << " is either "
             << describeType(graph::getTensorType(one)) << " or "
             << describeType(graph::getTensorType(other))
             << ", but a type cannot depend on the data";
  return success();
}

static LogicalResult buildIf(Node &node) {
  OpBuilder &builder = node.getBuilder().getOpBuilder();
  OperationState state(node.getLoc(), graph::IfOp::getOperationName(),
                       node.getInput(0), TypeRange());
  SmallVector<Values, 2> results;
  for (StringRef name : {"then_branch", "else_branch"}) {
    OpBuilder::InsertionGuard guard(builder);
    builder.createBlock(state.addRegion());
    FailureOr<Values> values = inlineBody(node, name, {});
    if (failed(values) || failed(expectRunTimeTensors(node, *values)))
      return failure();
    graph::YieldOp::create(builder, node.getLoc(), *values);
    results.push_back(*values);
  }
  if (failed(verifySameTypes(node, results[0], results[1], "output")))
    return failure();
  state.addTypes(ValueRange(results[0]).getTypes());
  return addResults(node, Values(builder.create(state)->getResults()));
}

static LogicalResult convertIf(Node &node) {
  if (failed(verifyDecision(node, node.getInput(0), 1, "the condition")))
    return failure();
  std::optional<uint8_t> holds = matchConstant<uint8_t>(node.getInput(0));
  if (!holds)
    return buildIf(node);
  FailureOr<Values> results =
      inlineBody(node, *holds ? "then_branch" : "else_branch", {});
  return failed(results) ? failure() : addResults(node, *results);
}

namespace {
/// The values that a loop carries, and those that it collects from each step.
struct LoopValues {
  LoopValues(ArrayRef<Value> initial, size_t outputs)
      : carried(initial), collected(outputs - initial.size()) {}

  LogicalResult record(ArrayRef<Value> results, Location loc) {
    carried.assign(results.begin(), results.begin() + carried.size());
    for (auto [steps, value] :
         llvm::zip_equal(collected, results.drop_front(carried.size())))
      steps.push_back(value);
    return expectTensors(results.drop_front(carried.size()), "scan outputs",
                         loc);
  }

  Values carried;
  SmallVector<Values> collected;
};
} // namespace

namespace {
/// The inputs of Loop, as they stand before a step.
struct LoopState {
  /// Whether there is a step to take.
  Value goesOn(graph::Builder &builder) const {
    Value holds = builder.reshape(condition, {});
    if (!limit)
      return holds;
    Expr isWithin = Expr(builder, step) < Expr(builder, limit).reshape({});
    return isWithin & Expr(builder, holds);
  }

  /// Null for none.
  Value limit;
  Value step;
  Value condition;
  LoopValues values;
};
} // namespace

static LogicalResult inlineStep(Node &node, LoopState &state) {
  Values arguments{state.step, state.condition};
  arguments.append(state.values.carried);
  FailureOr<Values> results = inlineBody(node, "body", arguments, 1);
  if (failed(results))
    return failure();
  // A loop that is given no condition also ignores its body's.
  if (node.getInput(1))
    state.condition = results->front();
  if (failed(
          state.values.record(ArrayRef(*results).drop_front(), node.getLoc())))
    return failure();
  state.step = Expr(node.getBuilder(), state.step) + 1;
  return verifyDecision(node, state.condition, 1, "the condition");
}

/// The steps that remain, as a loop of the program. Gives the carried values.
static FailureOr<Values> buildWhile(Node &node, LoopState state) {
  if (!state.values.collected.empty())
    return node.emitError()
           << "Loop collects an output from each step, and the number of steps "
              "depends on the data, so the size of that output does too";
  if (failed(expectRunTimeTensors(node, state.values.carried)))
    return failure();
  graph::Builder &builder = node.getBuilder();
  auto getCarried = [&] {
    Values carried{state.goesOn(builder), state.step};
    carried.append(state.values.carried);
    return carried;
  };
  Values initial = getCarried();
  TypeRange types = ValueRange(initial).getTypes();
  OpBuilder &ops = builder.getOpBuilder();
  OperationState loop(node.getLoc(), graph::WhileOp::getOperationName(),
                      initial, types);
  {
    OpBuilder::InsertionGuard guard(ops);
    ValueRange arguments =
        ops.createBlock(loop.addRegion(), {}, types,
                        SmallVector<Location>(types.size(), node.getLoc()))
            ->getArguments();
    state.step = arguments[1];
    state.condition =
        buildFilled(builder, 1, getShape(state.condition), ops.getI1Type());
    state.values.carried = arguments.drop_front(2);
    if (failed(inlineStep(node, state)) ||
        failed(expectRunTimeTensors(node, state.values.carried)) ||
        failed(verifySameTypes(node, arguments.drop_front(2),
                               state.values.carried, "carried value")))
      return failure();
    graph::YieldOp::create(ops, node.getLoc(), getCarried());
  }
  return Values(ops.create(loop)->getResults().drop_front(2));
}

/// All the steps of a loop whose count is known, if its condition stays true.
static FailureOr<Values> buildCounted(Node &node, const LoopState &start,
                                      const Extent &count) {
  auto step = [&](Value index, ValueRange carried) -> FailureOr<Values> {
    Values values(carried);
    LoopState state{start.limit, index, start.condition,
                    LoopValues(values, node.getOutputNames().size())};
    if (failed(inlineStep(node, state)) ||
        failed(expectRunTimeTensors(node, state.values.carried)) ||
        matchConstant<uint8_t>(state.condition).value_or(0) == 0)
      return failure();
    for (const Values &collected : state.values.collected)
      state.values.carried.push_back(collected.front());
    return state.values.carried;
  };
  if (failed(expectRunTimeTensors(node, start.values.carried)))
    return failure();
  return buildRepeat(node.getBuilder(), count, start.values.carried, step);
}

/// Fails silently, as a body may need its step to be a constant.
static FailureOr<Values> tryNotToUnroll(Node &node, const LoopState &state,
                                        std::optional<Extent> count) {
  ScopedDiagnosticHandler silence(node.getLoc().getContext(),
                                  [](Diagnostic &) {});
  return count && !state.values.collected.empty()
             ? buildCounted(node, state, *count)
             : buildWhile(node, state);
}

/// A trip count that follows from the inputs' shapes, if the loop starts.
static std::optional<Extent> findVaryingCount(const LoopState &state) {
  std::optional<Extents> sizes =
      state.limit ? graph::getSizes(state.limit) : std::nullopt;
  if (!sizes || !sizes->front().varies() || sizes->front().getMin() < 0 ||
      matchConstant<uint8_t>(state.condition).value_or(0) == 0)
    return std::nullopt;
  return sizes->front();
}

static FailureOr<Values> buildLoop(Node &node, LoopState state) {
  graph::Builder &builder = node.getBuilder();
  std::optional<int64_t> count =
      state.limit ? matchConstant<int64_t>(state.limit) : std::nullopt;
  if (std::optional<Extent> varying = findVaryingCount(state);
      varying && !state.values.collected.empty())
    if (FailureOr<Values> results = tryNotToUnroll(node, state, varying);
        succeeded(results))
      return results;
  bool isLong = count > kMaxStepsWorthUnrolling;
  int64_t steps = 0;
  for (;; ++steps) {
    std::optional<uint8_t> goesOn =
        matchConstant<uint8_t>(state.goesOn(builder));
    if (!goesOn)
      return buildWhile(node, state);
    if (!*goesOn)
      break;
    if (steps == (isLong ? 0 : kMaxStepsWorthUnrolling))
      if (FailureOr<Values> results = tryNotToUnroll(node, state, count);
          succeeded(results))
        return results;
    if (failed(verifyStepCount(steps + 1, node.getLoc())) ||
        failed(inlineStep(node, state)))
      return failure();
  }

  Values results = state.values.carried;
  // Only the body can tell the shapes of what no step has collected.
  if (steps == 0 && !state.values.collected.empty() &&
      failed(inlineStep(node, state)))
    return failure();
  for (const Values &each : state.values.collected)
    results.push_back(
        sliceAlong(builder, stackAlong(builder, each, 0), 0, 0, steps));
  return results;
}

static LogicalResult convertLoop(Node &node) {
  graph::Builder &builder = node.getBuilder();
  ArrayRef<Value> inputs = node.getInputs();
  ArrayRef<Value> initial =
      inputs.drop_front(std::min<size_t>(inputs.size(), 2));
  Value limit = node.getInput(0);
  Value condition = node.getInput(1);
  if (!limit && !condition)
    return node.emitError()
           << "with neither a trip count nor a condition, Loop never ends";
  if (!condition)
    condition = buildFilled(builder, 1, {}, builder.getOpBuilder().getI1Type());
  if (failed(verifyCarried(node, initial)) ||
      failed(verifyDecision(node, condition, 1, "the condition")) ||
      (limit && failed(verifyDecision(node, limit, 64, "the trip count"))))
    return failure();
  FailureOr<Values> results =
      buildLoop(node, {limit, buildIndex(builder, 0), condition,
                       LoopValues(initial, node.getOutputNames().size())});
  return failed(results) ? failure() : addResults(node, *results);
}

ArrayRef<Converter> getControlFlowConverters() {
  static const Converter rows[] = {
      {"If",
       7,
       {1, 1},
       convertIf,
       {{"else_branch", Kind::Graph, kRequired},
        {"then_branch", Kind::Graph, kRequired}}},
      {"Loop",
       7,
       {0, kAnyOptional},
       convertLoop,
       {{"body", Kind::Graph, kRequired}}},
  };
  return rows;
}

} // namespace mlir::precast::onnx
