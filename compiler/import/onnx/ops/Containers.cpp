// Ops on sequences and optionals, which resolve when compiling.

#include "compiler/import/onnx/Containers.h"
#include "compiler/import/decompose/Axes.h"
#include "compiler/import/onnx/ops/Formulas.h"

namespace mlir::precast::onnx {

using graph::formatShape;
using graph::getShape;
using graph::Shape;
using Kind = AttributeKind;
using Values = SmallVector<Value>;

/// The tensors in the first input. Any other inputs must be tensors.
static FailureOr<Values> readSequence(Node &node) {
  if (!isSequence(node.getInput(0)))
    return node.emitError() << "expected a sequence as the first input";
  if (failed(expectTensors(node.getInputs().drop_front(), "the other inputs",
                           node.getLoc())))
    return failure();
  return Values(getTensors(node.getInput(0)));
}

/// A position from 0 to `last` in a sequence of `length`. By default `last`.
static FailureOr<int64_t> readPosition(Node &node, size_t index, int64_t length,
                                       int64_t last) {
  FailureOr<Shape> given = node.getInput(index)
                               ? node.getConstantInts(index, "position")
                               : Shape{last};
  if (failed(given))
    return failure();
  if (given->size() != 1 || given->front() < -length || given->front() > last)
    return node.emitError() << "there is no position " << formatShape(*given)
                            << " in a sequence of " << length;
  return given->front() + (given->front() < 0 ? length : 0);
}

static LogicalResult addSequence(Node &node, ArrayRef<Value> tensors) {
  if (failed(verifyStepCount(int64_t(tensors.size()), node.getLoc())))
    return failure();
  return node.addResult(buildSequence(node.getBuilder(), tensors));
}

static LogicalResult convertSequenceConstruct(Node &node) {
  if (failed(expectTensors(node.getInputs(), "inputs", node.getLoc())))
    return failure();
  return addSequence(node, node.getInputs());
}

static LogicalResult convertSequenceAt(Node &node) {
  FailureOr<Values> tensors = readSequence(node);
  if (failed(tensors))
    return failure();
  auto length = int64_t(tensors->size());
  Value position = node.getInput(1);
  // Among tensors of one shape, the choice can wait for the run.
  if (!graph::getConstantAttr(position) && length > 0 &&
      llvm::all_equal(ValueRange(*tensors).getTypes())) {
    graph::Builder &builder = node.getBuilder();
    return node.addResult(gatherAlong(builder, stackAlong(builder, *tensors, 0),
                                      0, builder.reshape(position, {})));
  }
  FailureOr<int64_t> at = readPosition(node, 1, length, length - 1);
  return failed(at) ? failure() : node.addResult((*tensors)[*at]);
}

static LogicalResult convertSequenceInsert(Node &node) {
  FailureOr<Values> tensors = readSequence(node);
  if (failed(tensors))
    return failure();
  auto length = int64_t(tensors->size());
  FailureOr<int64_t> at = readPosition(node, 2, length, length);
  if (failed(at))
    return failure();
  tensors->insert(tensors->begin() + *at, node.getInput(1));
  return addSequence(node, *tensors);
}

static LogicalResult convertSequenceErase(Node &node) {
  FailureOr<Values> tensors = readSequence(node);
  if (failed(tensors))
    return failure();
  auto length = int64_t(tensors->size());
  FailureOr<int64_t> at = readPosition(node, 1, length, length - 1);
  if (failed(at))
    return failure();
  tensors->erase(tensors->begin() + *at);
  return addSequence(node, *tensors);
}

static LogicalResult convertSequenceLength(Node &node) {
  FailureOr<Values> tensors = readSequence(node);
  if (failed(tensors))
    return failure();
  return node.addResult(
      buildIndex(node.getBuilder(), int64_t(tensors->size())));
}

static LogicalResult convertSequenceMap(Node &node) {
  if (!isSequence(node.getInput(0)))
    return node.emitError() << "expected a sequence as the first input";
  size_t length = getTensors(node.getInput(0)).size();
  for (Value input : node.getInputs())
    if (isSequence(input) && getTensors(input).size() != length)
      return node.emitError() << "expected sequences of one length, found "
                              << length << " and " << getTensors(input).size();

  SmallVector<Values> outputs(node.getOutputNames().size());
  for (size_t index = 0; index < length; ++index) {
    Values arguments = llvm::map_to_vector(node.getInputs(), [&](Value input) {
      return isSequence(input) ? getTensors(input)[index] : input;
    });
    FailureOr<Values> results = node.inlineGraph("body", arguments);
    if (failed(results) ||
        failed(expectTensors(*results, "the body's outputs", node.getLoc())))
      return failure();
    if (results->size() != outputs.size())
      return node.emitError() << "expected \"body\" to have " << outputs.size()
                              << " output(s), found " << results->size();
    for (auto [tensors, result] : llvm::zip(outputs, *results))
      tensors.push_back(result);
  }
  return success(llvm::all_of(outputs, [&](const Values &tensors) {
    return succeeded(addSequence(node, tensors));
  }));
}

/// The lengths of the parts of an axis of `extent`.
static FailureOr<Shape> readParts(Node &node, int64_t extent) {
  Value split = node.getInput(1);
  FailureOr<Shape> parts = split ? node.getConstantInts(1, "split") : Shape{1};
  if (failed(parts))
    return failure();
  if ((!split || getShape(split).empty()) && parts->front() > 0) {
    int64_t size = parts->front();
    if (failed(verifyStepCount(extent / size, node.getLoc())))
      return failure();
    parts->assign(extent / size, size);
    if (extent % size != 0)
      parts->push_back(extent % size);
  }
  if (llvm::any_of(*parts,
                   [&](int64_t part) { return part < 0 || part > extent; }) ||
      llvm::sum_of(*parts) != extent)
    return node.emitError() << "cannot split an axis of " << extent << " into "
                            << formatShape(*parts);
  return parts;
}

static LogicalResult convertSplitToSequence(Node &node) {
  if (failed(expectTensors(node.getInputs(), "inputs", node.getLoc())))
    return failure();
  Value input = node.getInput(0);
  FailureOr<int64_t> axis = getAxis(node, 0);
  if (failed(axis))
    return failure();
  FailureOr<Shape> parts = readParts(node, getShape(input)[*axis]);
  if (failed(parts))
    return failure();
  graph::Builder &builder = node.getBuilder();
  bool keepsAxis = node.getInput(1) || node.getInt("keepdims", 1);
  Values tensors;
  int64_t start = 0;
  for (int64_t part : *parts) {
    tensors.push_back(keepsAxis ? sliceAlong(builder, input, *axis, start, part)
                                : takeAlong(builder, input, *axis, start));
    start += part;
  }
  return addSequence(node, tensors);
}

static LogicalResult convertConcatFromSequence(Node &node) {
  FailureOr<Values> tensors = readSequence(node);
  if (failed(tensors))
    return failure();
  if (tensors->empty())
    return node.emitError() << "cannot join an empty sequence";
  size_t rank = getShape(tensors->front()).size();
  for (Value tensor : *tensors)
    if (failed(expectRank(tensor, rank, "tensors", node.getLoc())))
      return failure();
  bool addsAxis = node.getInt("new_axis");
  FailureOr<int64_t> axis = normalizeAxis(
      node.getInt("axis"), int64_t(rank) + addsAxis, node.getLoc());
  if (failed(axis))
    return failure();
  graph::Builder &builder = node.getBuilder();
  return node.addResult(addsAxis ? stackAlong(builder, *tensors, *axis)
                                 : builder.concat(*tensors, *axis));
}

static bool hasElement(Node &node) {
  return node.getInput(0) && !isEmptyOptional(node.getInput(0));
}

static LogicalResult convertOptional(Node &node) {
  return node.addResult(hasElement(node)
                            ? node.getInput(0)
                            : buildEmptyOptional(node.getBuilder()));
}

static LogicalResult convertOptionalGetElement(Node &node) {
  if (!hasElement(node))
    return node.emitError() << "the optional is empty";
  return node.addResult(node.getInput(0));
}

static LogicalResult convertOptionalHasElement(Node &node) {
  graph::Builder &builder = node.getBuilder();
  return node.addResult(buildFilled(builder, hasElement(node), /*shape=*/{},
                                    builder.getOpBuilder().getI1Type()));
}

ArrayRef<Converter> getContainerConverters() {
  static const Converter rows[] = {
      {"ConcatFromSequence",
       11,
       {1, 1},
       convertConcatFromSequence,
       {{"axis", Kind::Int, kRequired}, {"new_axis", Kind::Int}}},
      {"Optional", 15, {0, 1}, convertOptional, {{"type", Kind::Type}}},
      {"OptionalGetElement", 15, {1, 1}, convertOptionalGetElement},
      {"OptionalHasElement", 15, {0, 1}, convertOptionalHasElement},
      {"SequenceAt", 11, {2, 2}, convertSequenceAt},
      {"SequenceConstruct", 11, {1, kVariadic}, convertSequenceConstruct},
      {"SequenceEmpty",
       11,
       {0, 0},
       convertSequenceConstruct,
       {{"dtype", Kind::Int}}},
      {"SequenceErase", 11, {1, 2}, convertSequenceErase},
      {"SequenceInsert", 11, {2, 3}, convertSequenceInsert},
      {"SequenceLength", 11, {1, 1}, convertSequenceLength},
      {"SequenceMap",
       17,
       {1, kVariadic},
       convertSequenceMap,
       {{"body", Kind::Graph, kRequired}}},
      {"SplitToSequence",
       11,
       {1, 2},
       convertSplitToSequence,
       {{"axis", Kind::Int}, {"keepdims", Kind::Int}}},
  };
  return rows;
}

} // namespace mlir::precast::onnx
