// Scan as opset 8 has it: over axis 1, for each position on axis 0. It is
// unrolled.

#include "compiler/import/decompose/Axes.h"
#include "compiler/import/onnx/Converter.h"

namespace mlir::precast::onnx {

using graph::getShape;
using graph::Shape;
using Kind = AttributeKind;
using Values = SmallVector<Value>;

namespace {
struct BatchedScan {
  ArrayRef<Value> states;
  ArrayRef<Value> scanned;
  Shape directions;
  /// The extent of the scanned axis, and how much of it each sequence fills.
  int64_t steps;
  Shape lengths;
};
} // namespace

static FailureOr<BatchedScan> readScan(Node &node) {
  if (node.getInputs().empty())
    return node.emitError() << "expected inputs to scan";
  ArrayRef<Value> inputs = node.getInputs().drop_front();
  int64_t count = node.getInt("num_scan_inputs");
  if (count < 1 || count > int64_t(inputs.size()) ||
      llvm::is_contained(inputs, Value()) ||
      inputs.size() - count > node.getOutputNames().size())
    return node.emitError()
           << "cannot scan " << count << " of " << inputs.size()
           << " input(s) into " << node.getOutputNames().size() << " output(s)";
  ArrayRef<Value> states = inputs.drop_back(count);
  ArrayRef<Value> scanned = inputs.take_back(count);
  ArrayRef<int64_t> leading = getShape(scanned.front()).take_front(2);
  auto startWith = [](ArrayRef<Value> values, ArrayRef<int64_t> extents) {
    return llvm::all_of(values, [&](Value value) {
      return getShape(value).take_front(extents.size()) == extents;
    });
  };
  if (leading.size() != 2 || llvm::is_contained(leading, 0) ||
      !startWith(scanned, leading) || !startWith(states, leading.front()))
    return node.emitError() << "the inputs must have one batch size, and those "
                               "that are scanned one length, both above 0";
  if (failed(verifyStepCount(leading[0] * leading[1], node.getLoc())))
    return failure();

  Shape directions = node.getInts("directions", Shape(count, 0));
  if (int64_t(directions.size()) != count ||
      llvm::any_of(directions,
                   [](int64_t each) { return each != 0 && each != 1; }))
    return node.emitError() << "expected a 0 or a 1 for each scanned input as "
                               "\"directions\", found "
                            << graph::formatShape(directions);
  FailureOr<Shape> lengths = node.getInput(0)
                                 ? node.getConstantInts(0, "sequence_lens")
                                 : Shape(leading[0], leading[1]);
  if (failed(lengths))
    return failure();
  if (int64_t(lengths->size()) != leading[0] ||
      llvm::any_of(*lengths,
                   [&](int64_t each) { return each < 1 || each > leading[1]; }))
    return node.emitError()
           << "expected " << leading[0] << " length(s) from 1 to " << leading[1]
           << ", found " << graph::formatShape(*lengths);
  return BatchedScan{states, scanned, directions, leading[1], *lengths};
}

/// The node's outputs for one sequence of the batch.
static FailureOr<Values> scanSequence(Node &node, const BatchedScan &scan,
                                      int64_t sequence) {
  graph::Builder &builder = node.getBuilder();
  Values carried = llvm::map_to_vector(scan.states, [&](Value state) {
    return takeAlong(builder, state, 0, sequence);
  });
  size_t outputs = node.getOutputNames().size();
  SmallVector<Values> collected(outputs - carried.size());
  int64_t length = scan.lengths[sequence];
  for (int64_t step = 0; step < length; ++step) {
    Values arguments = carried;
    for (auto [input, isReversed] : llvm::zip(scan.scanned, scan.directions))
      arguments.push_back(takeAlong(builder,
                                    takeAlong(builder, input, 0, sequence), 0,
                                    isReversed ? length - 1 - step : step));
    FailureOr<Values> results = node.inlineGraph("body", arguments);
    if (failed(results))
      return failure();
    if (results->size() != outputs)
      return node.emitError() << "expected \"body\" to have " << outputs
                              << " output(s), found " << results->size();
    carried.assign(results->begin(), results->begin() + carried.size());
    for (auto [steps, value] :
         llvm::zip(collected, llvm::drop_begin(*results, carried.size())))
      steps.push_back(value);
  }
  for (Values &steps : collected) {
    steps.resize(scan.steps, buildFilled(builder, 0, getShape(steps.front()),
                                         graph::getElementType(steps.front())));
    carried.push_back(stackAlong(builder, steps, 0));
  }
  return carried;
}

static LogicalResult convertBatchedScan(Node &node) {
  FailureOr<BatchedScan> scan = readScan(node);
  if (failed(scan))
    return failure();
  SmallVector<Values> outputs(node.getOutputNames().size());
  for (int64_t sequence : llvm::seq(int64_t(scan->lengths.size()))) {
    FailureOr<Values> results = scanSequence(node, *scan, sequence);
    if (failed(results))
      return failure();
    for (auto [batch, result] : llvm::zip_equal(outputs, *results))
      batch.push_back(result);
  }
  return success(llvm::all_of(outputs, [&](const Values &batch) {
    return succeeded(node.addResult(stackAlong(node.getBuilder(), batch, 0)));
  }));
}

ArrayRef<Converter> getBatchedScanConverters() {
  static const Converter rows[] = {
      {"Scan",
       8,
       {0, kAnyOptional},
       convertBatchedScan,
       {{"body", Kind::Graph, kRequired},
        {"directions", Kind::Ints},
        {"num_scan_inputs", Kind::Int, kRequired}}},
  };
  return rows;
}

} // namespace mlir::precast::onnx
