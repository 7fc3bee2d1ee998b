#include "compiler/backends/qnn/Patterns.h"

#include "compiler/backends/qnn/OpSupport.h"
#include "dialects/graph/Builder.h"

namespace mlir::precast::qnn {

/// Replaces `op` by a `To` of the same type.
template <typename To, typename... Arguments>
static LogicalResult replace(Operation *op, PatternRewriter &rewriter,
                             Arguments &&...arguments) {
  rewriter.replaceOpWithNewOp<To>(op, op->getResult(0).getType(),
                                  std::forward<Arguments>(arguments)...);
  return success();
}

/// Replaces `op` by the op of its row, over the same operands.
static LogicalResult replaceByRow(Operation *op, PatternRewriter &rewriter,
                                  ArrayRef<NamedAttribute> parameters = {}) {
  rewriter.replaceOp(
      op,
      rewriter.create(op->getLoc(), rewriter.getStringAttr(findRow(op)->name),
                      op->getOperands(), op->getResultTypes(), parameters));
  return success();
}

template <typename Op>
static LogicalResult convertPlainly(Op op, PatternRewriter &rewriter) {
  return replaceByRow(op, rewriter);
}

template <typename Op>
static LogicalResult convertWithAxis(Op op, PatternRewriter &rewriter) {
  return replaceByRow(op, rewriter, {{"axis", op.getAxisAttr()}});
}

template <typename Op>
static LogicalResult convertReduction(Op op, PatternRewriter &rewriter) {
  return replaceByRow(
      op, rewriter,
      {{"axes", op.getAxesAttr()}, {"keep_dims", rewriter.getBoolAttr(true)}});
}

template <typename Op>
static LogicalResult convertNorm(Op op, PatternRewriter &rewriter) {
  return replaceByRow(
      op, rewriter,
      {{"epsilon", op.getEpsilonAttr()},
       {"axes", rewriter.getDenseI64ArrayAttr(op.getType().getRank() - 1)}});
}

template <typename Op>
static DenseIntElementsAttr getPadAmount(Op op) {
  return getMatrixAttr(op.getContext(),
                       {op.getPadsBefore(), op.getPadsAfter()});
}

static LogicalResult convertConv(graph::ConvOp op, PatternRewriter &rewriter) {
  if (findRow(op)->name == DepthWiseConv2dOp::getOperationName())
    return replace<DepthWiseConv2dOp>(
        op, rewriter, op.getInput(), op.getFilter(), op.getBias(),
        op.getStrides(), getPadAmount(op), op.getDilations());
  return replace<Conv2dOp>(op, rewriter, op.getInput(), op.getFilter(),
                           op.getBias(), op.getStrides(), getPadAmount(op),
                           op.getDilations(), op.getGroups());
}

static LogicalResult convertMatMul(graph::MatMulOp op,
                                   PatternRewriter &rewriter) {
  if (!isFullyConnected(op))
    return replace<MatMulOp>(op, rewriter, op.getLhs(), op.getRhs(),
                             /*transpose_in0=*/false, /*transpose_in1=*/false);
  graph::Builder builder(rewriter, op.getRhs().getLoc());
  Value weights =
      builder.rearrangeConstant(op.getRhs(), /*axis=*/0, [&](Value stored) {
        return builder.transposeMatrices(
            builder.reshape(stored, getShape(stored).take_back(2)));
      });
  return replace<FullyConnectedOp>(op, rewriter, op.getLhs(), weights,
                                   op.getBias(), /*keep_dims=*/true);
}

template <typename To, typename From, typename... Rest>
static LogicalResult replacePool(From op, PatternRewriter &rewriter,
                                 Rest... rest) {
  return replace<To>(op, rewriter, op.getInput(), op.getSize(), op.getStrides(),
                     getPadAmount(op), RoundingMode::Floor, rest...);
}

static LogicalResult convertMaxPool(graph::MaxPoolOp op,
                                    PatternRewriter &rewriter) {
  return replacePool<PoolMax2dOp>(op, rewriter);
}

static LogicalResult convertAvgPool(graph::AvgPoolOp op,
                                    PatternRewriter &rewriter) {
  return replacePool<PoolAvg2dOp>(op, rewriter, op.getCountPads());
}

static LogicalResult convertClamp(graph::ClampOp op,
                                  PatternRewriter &rewriter) {
  return replace<ReluMinMaxOp>(op, rewriter, op.getInput(), op.getMin(),
                               op.getMax());
}

static LogicalResult convertHardSigmoid(graph::HardSigmoidOp op,
                                        PatternRewriter &rewriter) {
  return replace<NeuronOp>(op, rewriter, op.getInput(), Neuron::HardSigmoid,
                           op.getAlpha(), op.getBeta());
}

/// QNN has only the exact GELU, which is within 0.0005 of this one. That serves
/// where values are rounded anyway.
static LogicalResult convertGeluTanh(graph::GeluTanhOp op,
                                     PatternRewriter &rewriter) {
  // 2 * sqrt(2 / pi), as (1 + tanh(y)) / 2 is sigmoid(2 * y).
  constexpr float kLinear = 1.5957691216f, kCubic = 0.044715f * kLinear;
  if (graph::isQuantized(op))
    return replaceByRow(op, rewriter);
  graph::Builder builder(rewriter, op.getLoc());
  auto times = [&](Value lhs, Value rhs) {
    return builder.binary<graph::MulOp>(lhs, rhs);
  };
  Value x = op.getInput();
  Value slope = builder.binary<graph::AddOp>(
      times(times(x, x), builder.constant(kCubic, {})),
      builder.constant(kLinear, {}));
  rewriter.replaceOp(
      op, times(x, builder.create<graph::SigmoidOp>(times(x, slope))));
  return success();
}

static LogicalResult convertSoftmax(graph::SoftmaxOp op,
                                    PatternRewriter &rewriter) {
  return replace<SoftmaxOp>(op, rewriter, op.getInput(), op.getAxis(),
                            /*beta=*/APFloat(1.0f));
}

static LogicalResult convertTopK(graph::TopKOp op, PatternRewriter &rewriter) {
  Type indices = op.getType().clone(rewriter.getI32Type());
  Operation *found;
  if (op.getK() == 1)
    found =
        rewriter.create(op.getLoc(), rewriter.getStringAttr(findRow(op)->name),
                        op.getInput(), indices,
                        {{"axis", op.getAxisAttr()},
                         {"keep_dims", rewriter.getBoolAttr(true)}});
  else
    found =
        TopKOp::create(rewriter, op.getLoc(),
                       op.getType().clone(graph::getElementType(op.getInput())),
                       indices, op.getInput(), op.getK(), op.getLargest());
  return replace<CastOp>(op, rewriter, found->getResults().back());
}

static LogicalResult convertBroadcast(graph::BroadcastOp op,
                                      PatternRewriter &rewriter) {
  return replace<TileOp>(op, rewriter, op.getInput(), graph::getMultiples(op));
}

static LogicalResult convertTranspose(graph::TransposeOp op,
                                      PatternRewriter &rewriter) {
  return replace<TransposeOp>(op, rewriter, op.getInput(), op.getPermutation());
}

static LogicalResult convertSlice(graph::SliceOp op,
                                  PatternRewriter &rewriter) {
  SmallVector<int64_t> ends, strides;
  for (auto [start, step, count] :
       llvm::zip(op.getStarts(), op.getSteps(), op.getType().getShape())) {
    // A step that is never taken may not fit in QNN's 32 bits.
    int64_t stride = count == 1 ? 1 : step;
    ends.push_back(start + (count - 1) * stride + (stride > 0 ? 1 : -1));
    strides.push_back(stride);
  }
  return replaceByRow(
      op, rewriter,
      {{"ranges",
        getMatrixAttr(op.getContext(), {op.getStarts(), ends, strides})}});
}

static LogicalResult convertPad(graph::PadOp op, PatternRewriter &rewriter) {
  return replace<PadOp>(
      op, rewriter, op.getInput(), PadScheme::Constant,
      getMatrixAttr(op.getContext(), {op.getBefore(), op.getAfter()}),
      op.getValue());
}

template <typename... Ops>
static void addPlainConversions(RewritePatternSet &patterns) {
  (patterns.add(convertPlainly<Ops>), ...);
}

void populateConversionPatterns(RewritePatternSet &patterns) {
  addPlainConversions<
      graph::AddOp, graph::BitwiseOp, graph::CastOp, graph::CompareOp,
      graph::DequantizeOp, graph::DivOp, graph::GeluOp, graph::HardSwishOp,
      graph::MathOp, graph::MaxOp, graph::MinOp, graph::MulOp, graph::PowOp,
      graph::QuantizeOp, graph::ReshapeOp, graph::SelectOp, graph::SigmoidOp,
      graph::SqrtOp, graph::SubOp, graph::TanhOp>(patterns);
  patterns.add(convertWithAxis<graph::ConcatOp>);
  patterns.add(convertWithAxis<graph::GatherElementsOp>);
  patterns.add(convertWithAxis<graph::GatherOp>);
  patterns.add(convertReduction<graph::ReduceMeanOp>);
  patterns.add(convertReduction<graph::ReduceOp>);
  patterns.add(convertNorm<graph::LayerNormOp>);
  patterns.add(convertNorm<graph::RmsNormOp>);
  patterns.add(convertAvgPool);
  patterns.add(convertBroadcast);
  patterns.add(convertClamp);
  patterns.add(convertConv);
  patterns.add(convertGeluTanh);
  patterns.add(convertHardSigmoid);
  patterns.add(convertMatMul);
  patterns.add(convertMaxPool);
  patterns.add(convertPad);
  patterns.add(convertSlice);
  patterns.add(convertSoftmax);
  patterns.add(convertTopK);
  patterns.add(convertTranspose);
  ReluMinMaxOp::getCanonicalizationPatterns(patterns, patterns.getContext());
}

} // namespace mlir::precast::qnn
