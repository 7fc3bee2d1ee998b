#include "compiler/import/onnx/ops/Bodies.h"

namespace mlir::precast::onnx {

using Values = SmallVector<Value>;

FailureOr<Values> inlineBody(Node &node, StringRef name,
                             ArrayRef<Value> arguments, size_t extra) {
  FailureOr<Values> results = node.inlineGraph(name, arguments);
  size_t expected = node.getOutputNames().size() + extra;
  if (succeeded(results) && results->size() != expected)
    return node.emitError()
           << "expected \"" << name << "\" to have " << expected
           << " output(s), found " << results->size();
  return results;
}

LogicalResult addResults(Node &node, ArrayRef<Value> values) {
  return success(llvm::all_of(
      values, [&](Value value) { return succeeded(node.addResult(value)); }));
}

LogicalResult verifyCarried(Node &node, ArrayRef<Value> initial) {
  if (llvm::is_contained(initial, Value()))
    return node.emitError() << "a carried value cannot be left out";
  if (initial.size() > node.getOutputNames().size())
    return node.emitError() << "expected an output for each of "
                            << initial.size() << " carried value(s)";
  return success();
}

} // namespace mlir::precast::onnx
