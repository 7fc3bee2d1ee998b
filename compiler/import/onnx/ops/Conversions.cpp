// Ops that pass elements on, at most with another type.

#include "compiler/import/onnx/ops/Formulas.h"

namespace mlir::precast::onnx {

using Kind = AttributeKind;

// `saturate` and `round_mode` bear only on 8-bit floats, which are refused.

static LogicalResult convertCast(Node &node) {
  Type type = importElementType(node.getInt("to"), node.getLoc().getContext(),
                                [&] { return node.emitError(); });
  return node.addResult(getExpr(node).castTo(type));
}

static LogicalResult convertCastLike(Node &node) {
  return node.addResult(getExpr(node).castTo(getExpr(node, 1).getType()));
}

static LogicalResult convertBitCast(Node &node) {
  Type to = importElementType(node.getInt("to"), node.getLoc().getContext(),
                              [&] { return node.emitError(); });
  if (!to)
    return failure();
  return node.addResult(
      node.getBuilder().convert<graph::BitcastOp>(node.getInput(0), to));
}

static LogicalResult convertIdentity(Node &node) {
  return node.addResult(node.getInput(0));
}

static LogicalResult convertWhere(Node &node) {
  return node.addResult(
      select(getExpr(node), getExpr(node, 1), getExpr(node, 2)));
}

/// Nothing is dropped, so the seed does not matter and the mask is all ones.
template <bool HasBoolMask>
static LogicalResult convertDropout(Node &node) {
  if (node.getInput(2) && node.matchConstantFloat(2) != 0.0f &&
      node.matchConstantFloat(1) != 0.0f)
    return node.emitError() << "\"training_mode\" must be the constant false; "
                               "export the model for inference";
  Expr x = getExpr(node);
  if (failed(node.addResult(x)))
    return failure();
  if (node.getOutputNames().size() == 1)
    return success();
  Type boolean = node.getBuilder().getOpBuilder().getI1Type();
  return node.addResult(x.scalar(1)
                            .castTo(HasBoolMask ? boolean : x.getType())
                            .broadcast(x.getExtents()));
}

ArrayRef<Converter> getConversionConverters() {
  static const Converter rows[] = {
      {"BitCast", 26, {1, 1}, convertBitCast, {{"to", Kind::Int, kRequired}}},
      {"Cast",
       7,
       {1, 1},
       convertCast,
       {{"to", Kind::Int, kRequired},
        {"saturate", Kind::Int},
        {"round_mode", Kind::String}}},
      {"CastLike",
       15,
       {2, 2},
       convertCastLike,
       {{"saturate", Kind::Int}, {"round_mode", Kind::String}}},
      {"Dropout", 7, {1, 1}, convertDropout<false>, {{"ratio", Kind::Float}}},
      {"Dropout", 10, {1, 1}, convertDropout<true>, {{"ratio", Kind::Float}}},
      {"Dropout", 12, {1, 3}, convertDropout<true>, {{"seed", Kind::Int}}},
      {"Identity",
       7,
       {1, 1},
       convertIdentity,
       {},
       ShortFloats::Keep,
       /*takesContainers=*/true},
      {"Where", 9, {3, 3}, convertWhere},
  };
  return rows;
}

} // namespace mlir::precast::onnx
