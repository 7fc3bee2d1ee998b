// What the converters that are formulas over their inputs have in common.

#ifndef PRECAST_COMPILER_IMPORT_ONNX_OPS_FORMULAS_H
#define PRECAST_COMPILER_IMPORT_ONNX_OPS_FORMULAS_H

#include "compiler/import/decompose/Expr.h"
#include "compiler/import/onnx/Converter.h"
#include "compiler/import/onnx/Types.h"

namespace mlir::precast::onnx {

/// Null if the input is left out.
inline Expr getExpr(Node &node, size_t index = 0) {
  return {node.getBuilder(), node.getInput(index)};
}

/// An attribute, as an axis of the first input.
inline FailureOr<int64_t> getAxis(Node &node, int64_t fallback = 0,
                                  StringRef name = "axis") {
  return normalizeAxis(node.getInt(name, fallback), getExpr(node).getRank(),
                       node.getLoc());
}

/// Swaps the last two axes if the attribute `flag` is set.
inline Expr transposeIf(Node &node, StringRef flag, Value input) {
  graph::Builder &builder = node.getBuilder();
  return {builder,
          node.getInt(flag) ? builder.transposeMatrices(input) : input};
}

/// Checks the rank of the first input.
inline LogicalResult verifyLeastRank(Node &node, int64_t rank) {
  if (getExpr(node).getRank() >= rank)
    return success();
  return node.emitError() << "expected an input of rank " << rank
                          << " or more, found "
                          << graph::formatShape(getExpr(node).getShape());
}

/// Refuses a node whose first input is not of floats, in which a formula's
/// constants would be truncated.
template <LogicalResult (*Convert)(Node &)>
LogicalResult onFloats(Node &node) {
  if (getExpr(node).isFloat())
    return Convert(node);
  return node.emitError() << "expected floats, found "
                          << describeElementType(node.getSourceType(0));
}

template <Expr (*Build)(Expr)>
LogicalResult convertUnary(Node &node) {
  return node.addResult(Build(getExpr(node)));
}

} // namespace mlir::precast::onnx

#endif // PRECAST_COMPILER_IMPORT_ONNX_OPS_FORMULAS_H
