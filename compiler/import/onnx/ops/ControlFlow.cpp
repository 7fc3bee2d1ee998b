// Branches and loops. They are inlined for as far as their course is known when
// compiling.

#include "compiler/import/decompose/Axes.h"
#include "compiler/import/decompose/Decompositions.h"
#include "compiler/import/decompose/Expr.h"
#include "compiler/import/decompose/Loops.h"
#include "compiler/import/onnx/Containers.h"
#include "compiler/import/onnx/Converter.h"
#include "compiler/import/onnx/Types.h"

namespace mlir::precast::onnx {

using graph::getShape;
using graph::Shape;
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

/// Inlines a subgraph that has `extra` outputs before one for each of the
/// node's.
static FailureOr<Values> inlineBody(Node &node, StringRef name,
                                    ArrayRef<Value> arguments,
                                    size_t extra = 0) {
  FailureOr<Values> results = node.inlineGraph(name, arguments);
  size_t expected = node.getOutputNames().size() + extra;
  if (succeeded(results) && results->size() != expected)
    return node.emitError()
           << "expected \"" << name << "\" to have " << expected
           << " output(s), found " << results->size();
  return results;
}

static LogicalResult addResults(Node &node, ArrayRef<Value> values) {
  return success(llvm::all_of(
      values, [&](Value value) { return succeeded(node.addResult(value)); }));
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

static LogicalResult verifyCarried(Node &node, ArrayRef<Value> initial) {
  if (llvm::is_contained(initial, Value()))
    return node.emitError() << "a carried value cannot be left out";
  if (initial.size() > node.getOutputNames().size())
    return node.emitError() << "expected an output for each of "
                            << initial.size() << " carried value(s)";
  return success();
}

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
                                      int64_t count) {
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
                                        std::optional<int64_t> count) {
  ScopedDiagnosticHandler silence(node.getLoc().getContext(),
                                  [](Diagnostic &) {});
  return count && !state.values.collected.empty()
             ? buildCounted(node, state, *count)
             : buildWhile(node, state);
}

static FailureOr<Values> buildLoop(Node &node, LoopState state) {
  graph::Builder &builder = node.getBuilder();
  std::optional<int64_t> count =
      state.limit ? matchConstant<int64_t>(state.limit) : std::nullopt;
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

/// A list with an entry for each of `count` scanned tensors. Zeros by default.
static FailureOr<Shape> readScanList(Node &node, StringRef name, size_t count) {
  Shape list = node.getInts(name, Shape(count, 0));
  if (list.size() != count)
    return node.emitError() << "expected " << count << " value(s) as \"" << name
                            << "\", found " << graph::formatShape(list);
  return list;
}

static FailureOr<Shape> readDirections(Node &node, StringRef name,
                                       size_t count) {
  FailureOr<Shape> list = readScanList(node, name, count);
  if (succeeded(list) &&
      llvm::any_of(*list, [](int64_t each) { return each != 0 && each != 1; }))
    return node.emitError() << "expected 0s and 1s as \"" << name
                            << "\", found " << graph::formatShape(*list);
  return list;
}

namespace {
/// How Scan walks each of its inputs, or fills each of its outputs.
struct ScanOrder {
  Shape axes;
  Shape reversed;
};
} // namespace

/// `side` is "input" or "output". The axes are those of `tensors`.
static FailureOr<ScanOrder> readOrder(Node &node, StringRef side,
                                      ArrayRef<Value> tensors) {
  std::string name = "scan_" + side.str();
  FailureOr<Shape> axes = readScanList(node, name + "_axes", tensors.size());
  if (failed(axes))
    return failure();
  FailureOr<Shape> reversed =
      readDirections(node, name + "_directions", tensors.size());
  if (failed(reversed))
    return failure();
  for (auto [axis, tensor] : llvm::zip(*axes, tensors)) {
    FailureOr<int64_t> index =
        normalizeAxis(axis, int64_t(getShape(tensor).size()), node.getLoc());
    if (failed(index))
      return failure();
    axis = *index;
  }
  return ScanOrder{*axes, *reversed};
}

static LogicalResult addStacked(Node &node, ArrayRef<Value> stacks) {
  graph::Builder &builder = node.getBuilder();
  FailureOr<ScanOrder> order = readOrder(node, "output", stacks);
  if (failed(order))
    return failure();
  for (auto [stack, axis, isReversed] :
       llvm::zip(stacks, order->axes, order->reversed)) {
    int64_t count = getShape(stack).front();
    Value ordered = isReversed
                        ? sliceAlong(builder, stack, 0, count - 1, count, -1)
                        : stack;
    if (failed(node.addResult(moveAxis(builder, ordered, 0, axis))))
      return failure();
  }
  return success();
}

static LogicalResult convertScan(Node &node) {
  ArrayRef<Value> inputs = node.getInputs();
  int64_t count = node.getInt("num_scan_inputs");
  if (count < 1 || count > int64_t(inputs.size()))
    return node.emitError()
           << "cannot scan " << count << " of " << inputs.size() << " input(s)";
  if (failed(expectTensors(inputs, "inputs", node.getLoc())) ||
      failed(verifyCarried(node, inputs.drop_back(count))))
    return failure();
  ArrayRef<Value> initial = inputs.drop_back(count);
  ArrayRef<Value> scanned = inputs.take_back(count);
  FailureOr<ScanOrder> order = readOrder(node, "input", scanned);
  if (failed(order))
    return failure();
  int64_t steps = getShape(scanned.front())[order->axes.front()];
  for (auto [input, axis] : llvm::zip(scanned, order->axes))
    if (steps == 0 || getShape(input)[axis] != steps)
      return node.emitError()
             << "the scanned axes must have one extent, above 0";

  graph::Builder &builder = node.getBuilder();
  auto step = [&](Value index, ValueRange carried) -> FailureOr<Values> {
    Values arguments(carried);
    for (auto [input, axis, isReversed] :
         llvm::zip(scanned, order->axes, order->reversed))
      arguments.push_back(
          takeStep(builder, input, axis,
                   isReversed ? countDown(builder, index, steps) : index));
    FailureOr<Values> results = inlineBody(node, "body", arguments);
    if (failed(results) ||
        failed(expectTensors(*results, "Scan's outputs", node.getLoc())))
      return failure();
    return results;
  };
  FailureOr<Values> results = buildSteps(builder, steps, initial, step);
  if (failed(results) ||
      failed(addResults(node, ArrayRef(*results).take_front(initial.size()))))
    return failure();
  return addStacked(node, ArrayRef(*results).drop_front(initial.size()));
}

ArrayRef<Converter> getControlFlowConverters() {
  static const AttributeSpec body{"body", Kind::Graph, kRequired};
  static const Converter rows[] = {
      {"If",
       7,
       {1, 1},
       convertIf,
       {{"else_branch", Kind::Graph, kRequired},
        {"then_branch", Kind::Graph, kRequired}}},
      {"Loop", 7, {0, kAnyOptional}, convertLoop, {body}},
      {"Scan",
       9,
       {1, kVariadic},
       onStatic<convertScan>,
       {body,
        {"num_scan_inputs", Kind::Int, kRequired},
        {"scan_input_axes", Kind::Ints},
        {"scan_input_directions", Kind::Ints},
        {"scan_output_axes", Kind::Ints},
        {"scan_output_directions", Kind::Ints}}},
  };
  return rows;
}

} // namespace mlir::precast::onnx
