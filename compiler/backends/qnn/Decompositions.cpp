#include "compiler/backends/qnn/Decompositions.h"

#include "dialects/graph/Builder.h"
#include "dialects/graph/Constants.h"

namespace mlir::precast::qnn {

using namespace graph;

static LogicalResult decomposeSilu(SiluOp op, PatternRewriter &rewriter) {
  // The sigmoid would need an encoding.
  if (isQuantized(op))
    return failure();
  graph::Builder builder(rewriter, op.getLoc());
  Value gate = builder.create<SigmoidOp>(op.getInput());
  rewriter.replaceOp(op, builder.binary<MulOp>(op.getInput(), gate));
  return success();
}

static LogicalResult decomposeAttention(AttentionOp op,
                                        PatternRewriter &rewriter) {
  graph::Builder builder(rewriter, op.getLoc());
  auto scalar = [&](float value) { return builder.constant(value, {}); };
  int64_t last = op.getType().getRank() - 1;

  Value scores = builder.create<MatMulOp>(
      op.getQuery(), builder.transposeMatrices(op.getKey()), /*bias=*/Value());
  if (!op.getScale().isExactlyValue(1))
    scores =
        builder.binary<MulOp>(scores, scalar(op.getScale().convertToFloat()));
  auto applyMasks = [&](Value masked) {
    for (Value mask : op.getMasks())
      masked = getElementType(mask).isF32()
                   ? builder.binary<AddOp>(masked, mask)
                   : builder.select(mask, masked,
                                    scalar(op.getFill().convertToFloat()));
    return masked;
  };
  Value result = builder.create<MatMulOp>(
      builder.create<SoftmaxOp>(applyMasks(scores), last), op.getValue(),
      /*bias=*/Value());
  // The masks alone decide this, so with constant ones it usually folds away.
  if (op.getZeroBlind() && !op.getMasks().empty()) {
    Value greatest = builder.create<ReduceOp>(applyMasks(scalar(0)),
                                              Combiner::Max, ArrayRef(last));
    Value isBlind =
        builder.compare(Comparison::Equal, greatest, scalar(-INFINITY));
    FailureOr<ConstantData> flags = evaluate(isBlind);
    if (failed(flags) || llvm::is_contained(flags->getBytes(), 1))
      result = builder.select(isBlind, scalar(0), result);
  }
  if (!result)
    return failure();
  rewriter.replaceOp(op, result);
  return success();
}

void addDecompositions(RewritePatternSet &patterns) {
  patterns.add(decomposeAttention);
  patterns.add(decomposeSilu);
}

} // namespace mlir::precast::qnn
