// Branches and loops whose course is known when compiling, which are inlined.

#include "compiler/import/decompose/Axes.h"
#include "compiler/import/decompose/Decompositions.h"
#include "compiler/import/onnx/Converter.h"
#include "compiler/import/onnx/Types.h"

namespace mlir::precast::onnx {

using graph::getShape;
using graph::Shape;
using Kind = AttributeKind;
using Values = SmallVector<Value>;

/// The one element of `value`, which decides the node's course.
template <typename T>
static FailureOr<T> readDecision(Node &node, Value value, Type expected,
                                 StringRef role) {
  RankedTensorType type = graph::getTensorType(value);
  if (type.getElementType() != expected || type.getNumElements() != 1)
    return node.emitError()
           << "expected one " << describeElementType(expected) << " as " << role
           << ", found " << describeType(type);
  if (!graph::getConstantAttr(value))
    return node.emitError() << role
                            << " is not known when compiling, and control flow "
                               "at run time is not supported";
  FailureOr<graph::ConstantData> data = graph::evaluate(value);
  if (failed(data))
    return failure();
  return T(data->getValues<T>().front());
}

static FailureOr<uint8_t> readCondition(Node &node, Value value,
                                        StringRef role) {
  return readDecision<uint8_t>(
      node, value, node.getBuilder().getOpBuilder().getI1Type(), role);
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

static LogicalResult convertIf(Node &node) {
  FailureOr<uint8_t> holds =
      readCondition(node, node.getInput(0), "the condition of If");
  if (failed(holds))
    return failure();
  FailureOr<Values> results =
      inlineBody(node, *holds ? "then_branch" : "else_branch", {});
  return failed(results) ? failure() : addResults(node, *results);
}

namespace {
/// The values that a loop carries, and those that it collects from each step.
struct LoopValues {
  LoopValues(ArrayRef<Value> initial, size_t outputs)
      : carried(initial), collected(outputs - initial.size()) {}

  void record(ArrayRef<Value> results) {
    carried.assign(results.begin(), results.begin() + carried.size());
    for (auto [steps, value] :
         llvm::zip_equal(collected, results.drop_front(carried.size())))
      steps.push_back(value);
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

static LogicalResult convertLoop(Node &node) {
  graph::Builder &builder = node.getBuilder();
  OpBuilder &types = builder.getOpBuilder();
  ArrayRef<Value> inputs = node.getInputs();
  ArrayRef<Value> initial =
      inputs.drop_front(std::min<size_t>(inputs.size(), 2));
  if (failed(verifyCarried(node, initial)))
    return failure();
  FailureOr<int64_t> limit = INT64_MAX;
  if (node.getInput(0))
    limit = readDecision<int64_t>(node, node.getInput(0), types.getI64Type(),
                                  "the trip count of Loop");
  if (failed(limit))
    return failure();

  Value condition = node.getInput(1)
                        ? node.getInput(1)
                        : buildFilled(builder, 1, {}, types.getI1Type());
  LoopValues values(initial, node.getOutputNames().size());
  auto runStep = [&](int64_t step) -> LogicalResult {
    Values arguments{buildIndex(builder, step), condition};
    arguments.append(values.carried);
    FailureOr<Values> results = inlineBody(node, "body", arguments, 1);
    if (failed(results))
      return failure();
    // A loop that is given no condition also ignores its body's.
    if (node.getInput(1))
      condition = results->front();
    values.record(ArrayRef(*results).drop_front());
    return success();
  };

  int64_t steps = 0;
  for (; steps < *limit; ++steps) {
    FailureOr<uint8_t> holds =
        readCondition(node, condition, "the condition of Loop");
    if (succeeded(holds) && !*holds)
      break;
    if (failed(holds) || failed(verifyStepCount(steps + 1, node.getLoc())) ||
        failed(runStep(steps)))
      return failure();
  }
  // Only the body can tell the shapes of what no step has collected.
  if (steps == 0 && !values.collected.empty() && failed(runStep(0)))
    return failure();

  Values results(steps == 0 ? initial : ArrayRef(values.carried));
  for (const Values &each : values.collected)
    results.push_back(
        sliceAlong(builder, stackAlong(builder, each, 0), 0, 0, steps));
  return addResults(node, results);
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

/// For each step, its slice of each of `scanned`.
static FailureOr<SmallVector<Values>> sliceSteps(Node &node,
                                                 ArrayRef<Value> scanned) {
  FailureOr<Shape> axes = readScanList(node, "scan_input_axes", scanned.size());
  if (failed(axes))
    return failure();
  FailureOr<Shape> reversed =
      readDirections(node, "scan_input_directions", scanned.size());
  if (failed(reversed))
    return failure();

  SmallVector<Values> steps;
  for (auto [input, given, isReversed] : llvm::zip(scanned, *axes, *reversed)) {
    ArrayRef<int64_t> shape = getShape(input);
    FailureOr<int64_t> axis =
        normalizeAxis(given, int64_t(shape.size()), node.getLoc());
    if (failed(axis) || failed(verifyStepCount(shape[*axis], node.getLoc())))
      return failure();
    int64_t count = shape[*axis];
    if (count == 0 || (!steps.empty() && count != int64_t(steps.size())))
      return node.emitError()
             << "the scanned axes must have one extent, above 0";
    steps.resize(count);
    for (int64_t step = 0; step < count; ++step)
      steps[step].push_back(takeAlong(node.getBuilder(), input, *axis,
                                      isReversed ? count - 1 - step : step));
  }
  return steps;
}

static LogicalResult addCollected(Node &node,
                                  MutableArrayRef<Values> collected) {
  FailureOr<Shape> axes =
      readScanList(node, "scan_output_axes", collected.size());
  if (failed(axes))
    return failure();
  FailureOr<Shape> reversed =
      readDirections(node, "scan_output_directions", collected.size());
  if (failed(reversed))
    return failure();
  for (auto [steps, given, isReversed] :
       llvm::zip(collected, *axes, *reversed)) {
    if (isReversed)
      std::reverse(steps.begin(), steps.end());
    FailureOr<int64_t> axis = normalizeAxis(
        given, int64_t(getShape(steps.front()).size()) + 1, node.getLoc());
    if (failed(axis))
      return failure();
    graph::Builder &builder = node.getBuilder();
    if (failed(node.addResult(
            moveAxis(builder, stackAlong(builder, steps, 0), 0, *axis))))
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
  if (failed(verifyCarried(node, inputs.drop_back(count))))
    return failure();
  FailureOr<SmallVector<Values>> steps =
      sliceSteps(node, inputs.take_back(count));
  if (failed(steps))
    return failure();

  LoopValues values(inputs.drop_back(count), node.getOutputNames().size());
  for (const Values &slices : *steps) {
    Values arguments = values.carried;
    arguments.append(slices);
    FailureOr<Values> results = inlineBody(node, "body", arguments);
    if (failed(results))
      return failure();
    values.record(*results);
  }
  if (failed(addResults(node, values.carried)))
    return failure();
  return addCollected(node, values.collected);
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
       convertScan,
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
