// Scan, from opset 9.

#include "compiler/import/decompose/Axes.h"
#include "compiler/import/decompose/Loops.h"
#include "compiler/import/onnx/Containers.h"
#include "compiler/import/onnx/ops/Bodies.h"

namespace mlir::precast::onnx {

using graph::getShape;
using graph::Shape;
using Kind = AttributeKind;
using Values = SmallVector<Value>;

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

ArrayRef<Converter> getScanConverters() {
  static const Converter rows[] = {
      {"Scan",
       9,
       {1, kVariadic},
       onStatic<convertScan>,
       {{"body", Kind::Graph, kRequired},
        {"num_scan_inputs", Kind::Int, kRequired},
        {"scan_input_axes", Kind::Ints},
        {"scan_input_directions", Kind::Ints},
        {"scan_output_axes", Kind::Ints},
        {"scan_output_directions", Kind::Ints}}},
  };
  return rows;
}

} // namespace mlir::precast::onnx
