#include "compiler/backends/qnn/QuantizerRules.h"

#include "compiler/backends/qnn/OpTable.h"
#include "dialects/qnn/Encodings.h"

namespace mlir::precast::qnn {

/// Rounding the input of the others moves their result by far more.
static bool isWorthQuantizing(Operation *op) {
  using graph::MathFunction;
  if (auto math = dyn_cast<graph::MathOp>(op))
    return llvm::is_contained({MathFunction::Abs, MathFunction::Cos,
                               MathFunction::Exp, MathFunction::Sin,
                               MathFunction::Sqrt, MathFunction::Tanh},
                              math.getKind());
  return !isa<graph::PowOp>(op);
}

EncodingRules getEncodingRules(Operation *op, unsigned bits,
                               const Fleet &fleet) {
  EncodingRules rules;
  rules.allowsFloats = rules.allowsTokenScales = rules.usesHeadroom = false;
  const OpRow *row = findRow(op);
  if (!row)
    return rules;
  rules.fixedResult =
      getFixedEncoding(row->name, IntegerType::get(op->getContext(), bits,
                                                   IntegerType::Unsigned));
  rules.quantizesExpandable =
      (row->kinds & (bits == 8 ? UFixed8 : UFixed16)) != 0 &&
      isWorthQuantizing(op);
  rules.keepsEncoding =
      isa<graph::GatherElementsOp, graph::ReduceOp>(op) && sharesEncoding(op);
  if (isa<graph::LayerNormOp, graph::MatMulOp, graph::RmsNormOp>(op))
    rules.secondOperand = bits == 16 && fleet.have16BitWeights()
                              ? OperandFormat{16, /*isSymmetric=*/true}
                              : OperandFormat{8, /*isSymmetric=*/false};
  return rules;
}

} // namespace mlir::precast::qnn
