#include "compiler/backends/qnn/Patterns.h"

#include "compiler/backends/qnn/OpSupport.h"
#include "dialects/graph/Builder.h"
#include "dialects/graph/Constants.h"

namespace mlir::precast::qnn {

/// Replaces `op` by a `To` of the same type.
template <typename To, typename... Arguments>
static LogicalResult replace(Operation *op, PatternRewriter &rewriter,
                             Arguments &&...arguments) {
  rewriter.replaceOpWithNewOp<To>(op, op->getResult(0).getType(),
                                  std::forward<Arguments>(arguments)...);
  return success();
}

template <typename From, typename To>
static LogicalResult convertUnary(From op, PatternRewriter &rewriter) {
  return replace<To>(op, rewriter, op.getInput());
}

template <typename From, typename To>
static LogicalResult convertBinary(From op, PatternRewriter &rewriter) {
  return replace<To>(op, rewriter, op.getLhs(), op.getRhs());
}

template <typename Op>
static DenseIntElementsAttr getPadAmount(Op op) {
  return getMatrixAttr(op.getContext(),
                       {op.getPadsBefore(), op.getPadsAfter()});
}

static LogicalResult convertConv(graph::ConvOp op, PatternRewriter &rewriter) {
  int64_t groups = op.getGroups();
  if (groups > 1 && groups == getShape(op.getInput()).back())
    return replace<DepthWiseConv2dOp>(
        op, rewriter, op.getInput(), op.getFilter(), op.getBias(),
        op.getStrides(), getPadAmount(op), op.getDilations());
  return replace<Conv2dOp>(op, rewriter, op.getInput(), op.getFilter(),
                           op.getBias(), op.getStrides(), getPadAmount(op),
                           op.getDilations(), groups);
}

/// From a constant [1..., in, out] to [out, in], with any scales following.
static Value transposeWeights(graph::Builder builder, Value weights) {
  Value matrix = builder.reshape(builder.getStoredValues(weights),
                                 getShape(weights).take_back(2));
  Type element = graph::getElementType(weights);
  if (auto perAxis = dyn_cast<quant::UniformQuantizedPerAxisType>(element))
    element = quant::UniformQuantizedPerAxisType::get(
        perAxis.getFlags(), perAxis.getStorageType(),
        perAxis.getExpressedType(), perAxis.getScales(),
        perAxis.getZeroPoints(), /*quantizedDimension=*/0,
        perAxis.getStorageTypeMin(), perAxis.getStorageTypeMax());
  return builder.constant(
      graph::getConstantAttr(builder.transpose(matrix, {1, 0})), element);
}

static LogicalResult convertMatMul(graph::MatMulOp op,
                                   PatternRewriter &rewriter) {
  if (!isFullyConnected(op))
    return replace<MatMulOp>(op, rewriter, op.getLhs(), op.getRhs(),
                             /*transpose_in0=*/false, /*transpose_in1=*/false);
  Value weights =
      transposeWeights({rewriter, op.getRhs().getLoc()}, op.getRhs());
  return replace<FullyConnectedOp>(op, rewriter, op.getLhs(), weights,
                                   op.getBias(), /*keep_dims=*/true);
}

template <typename To, typename From, typename... Rest>
static LogicalResult replacePool(From op, PatternRewriter &rewriter,
                                 Rest... rest) {
  return replace<To>(op, rewriter, op.getInput(), op.getSize(), op.getStrides(),
                     getPadAmount(op),
                     *findRoundingMode(op, graph::Window::ofPool(op)), rest...);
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

static LogicalResult convertSoftmax(graph::SoftmaxOp op,
                                    PatternRewriter &rewriter) {
  return replace<SoftmaxOp>(op, rewriter, op.getInput(), op.getAxis(),
                            /*beta=*/APFloat(1.0f));
}

static LogicalResult convertReduceMean(graph::ReduceMeanOp op,
                                       PatternRewriter &rewriter) {
  return replace<ReduceMeanOp>(op, rewriter, op.getInput(), op.getAxes(),
                               /*keep_dims=*/true);
}

static LogicalResult convertTranspose(graph::TransposeOp op,
                                      PatternRewriter &rewriter) {
  return replace<TransposeOp>(op, rewriter, op.getInput(), op.getPermutation());
}

static LogicalResult convertConcat(graph::ConcatOp op,
                                   PatternRewriter &rewriter) {
  return replace<ConcatOp>(op, rewriter, op.getInputs(), op.getAxis());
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
  return replace<StridedSliceOp>(
      op, rewriter, op.getInput(),
      getMatrixAttr(op.getContext(), {op.getStarts(), ends, strides}));
}

static LogicalResult convertPad(graph::PadOp op, PatternRewriter &rewriter) {
  return replace<PadOp>(
      op, rewriter, op.getInput(), PadScheme::Constant,
      getMatrixAttr(op.getContext(), {op.getBefore(), op.getAfter()}),
      op.getValue());
}

static LogicalResult convertQuantize(graph::QuantizeOp op,
                                     PatternRewriter &rewriter) {
  if (graph::isQuantized(op.getInput()))
    return replace<ConvertOp>(op, rewriter, op.getInput());
  return replace<QuantizeOp>(op, rewriter, op.getInput());
}

void populateConversionPatterns(RewritePatternSet &patterns) {
  patterns.add(convertConv);
  patterns.add(convertMatMul);
  patterns.add(convertMaxPool);
  patterns.add(convertAvgPool);
  patterns.add(convertBinary<graph::AddOp, AddOp>);
  patterns.add(convertBinary<graph::SubOp, SubtractOp>);
  patterns.add(convertBinary<graph::MulOp, MultiplyOp>);
  patterns.add(convertBinary<graph::DivOp, DivideOp>);
  patterns.add(convertBinary<graph::MaxOp, MaximumOp>);
  patterns.add(convertBinary<graph::MinOp, MinimumOp>);
  patterns.add(convertUnary<graph::SqrtOp, SquareRootOp>);
  patterns.add(convertUnary<graph::SigmoidOp, SigmoidOp>);
  patterns.add(convertUnary<graph::TanhOp, TanhOp>);
  patterns.add(convertUnary<graph::HardSwishOp, HardSwishOp>);
  patterns.add(convertUnary<graph::ReshapeOp, ReshapeOp>);
  patterns.add(convertUnary<graph::DequantizeOp, DequantizeOp>);
  patterns.add(convertClamp);
  patterns.add(convertHardSigmoid);
  patterns.add(convertSoftmax);
  patterns.add(convertReduceMean);
  patterns.add(convertTranspose);
  patterns.add(convertConcat);
  patterns.add(convertSlice);
  patterns.add(convertPad);
  patterns.add(convertQuantize);
  ReluMinMaxOp::getCanonicalizationPatterns(patterns, patterns.getContext());
}

} // namespace mlir::precast::qnn
