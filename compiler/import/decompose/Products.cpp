#include "compiler/import/decompose/Products.h"

#include "compiler/import/decompose/Reductions.h"

namespace mlir::precast {

using graph::formatShape;
using graph::getShape;
using graph::Shape;

Value buildAffine(graph::Builder &builder, Value lhs, Value rhs, Value bias) {
  if (!lhs)
    return nullptr;
  if (!bias || graph::getElementType(lhs).isF32())
    return builder.create<graph::MatMulOp>(lhs, rhs, bias);
  return builder.binary<graph::AddOp>(
      builder.create<graph::MatMulOp>(lhs, rhs, /*bias=*/Value()), bias);
}

Value buildMatMul(graph::Builder &builder, Value lhs, Value rhs) {
  return multiplyAsMatrices(builder, lhs, rhs, [&](Value left, Value right) {
    return buildAffine(builder, left, right, /*bias=*/nullptr);
  });
}

Value multiplyAsMatrices(graph::Builder &builder, Value lhs, Value rhs,
                         function_ref<Value(Value, Value)> multiply) {
  int64_t lhsRank = getShape(lhs).size();
  int64_t rhsRank = getShape(rhs).size();
  if (lhsRank == 0 || rhsRank == 0) {
    emitError(builder.getLoc())
        << "cannot multiply " << formatShape(getShape(lhs)) << " by "
        << formatShape(getShape(rhs));
    return nullptr;
  }

  // A vector is a row on the left and a column on the right.
  int64_t rank = std::max<int64_t>({lhsRank, rhsRank, 2});
  Shape addedAxes;
  if (lhsRank == 1)
    addedAxes.push_back(rank - 2);
  if (rhsRank == 1) {
    addedAxes.push_back(rank - 1);
    rhs = addAxis(builder, rhs, 1);
  }
  lhs = builder.expandToRank(lhs, rank);
  rhs = builder.expandToRank(rhs, rank);
  if (!lhs || !rhs)
    return nullptr;
  Expr product(builder, multiply(lhs, rhs));
  return addedAxes.empty() ? product : dropAxes(product, addedAxes);
}

} // namespace mlir::precast
