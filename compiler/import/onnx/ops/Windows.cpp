// The window functions of signal processing.

#include "compiler/import/decompose/Functions.h"
#include "compiler/import/onnx/ops/Formulas.h"

namespace mlir::precast::onnx {

using Kind = AttributeKind;

static LogicalResult addWindow(Node &node, ArrayRef<double> coefficients) {
  FailureOr<graph::Shape> size = node.getConstantInts(0, "size");
  if (failed(size))
    return failure();
  if (size->size() != 1 || size->front() < 0)
    return node.emitError() << "expected one length as \"size\", found "
                            << graph::formatShape(*size);
  Type type = importElementType(node.getInt("output_datatype", 1),
                                node.getLoc().getContext(),
                                [&] { return node.emitError(); });
  if (!type)
    return failure();
  int64_t count = size->front();
  int64_t period = node.getInt("periodic", 1) ? count : count - 1;
  return node.addResultAs(
      buildCosineWindow(node.getBuilder(), count, period, coefficients), type);
}

static LogicalResult convertBlackman(Node &node) {
  return addWindow(node, {0.42, -0.5, 0.08});
}

static LogicalResult convertExactHamming(Node &node) {
  return addWindow(node, {25.0 / 46, -21.0 / 46});
}

static LogicalResult convertHamming(Node &node) {
  return addWindow(
      node, {node.getFloat("alpha", 0.54f), -node.getFloat("beta", 0.46f)});
}

static LogicalResult convertHann(Node &node) {
  return addWindow(node, {0.5, -0.5});
}

ArrayRef<Converter> getWindowConverters() {
  static const AttributeSpec type = {"output_datatype", Kind::Int};
  static const AttributeSpec periodic = {"periodic", Kind::Int};
  static const Converter rows[] = {
      {"BlackmanWindow", 17, {1, 1}, convertBlackman, {type, periodic}},
      {"HammingWindow", 17, {1, 1}, convertExactHamming, {type, periodic}},
      {"HammingWindow",
       29,
       {1, 1},
       convertHamming,
       {type, periodic, {"alpha", Kind::Float}, {"beta", Kind::Float}}},
      {"HannWindow", 17, {1, 1}, convertHann, {type, periodic}},
  };
  return rows;
}

} // namespace mlir::precast::onnx
