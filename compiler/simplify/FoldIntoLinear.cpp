#include "compiler/simplify/Passes.h"
#include "dialects/graph/Builder.h"
#include "dialects/graph/Constants.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace mlir::precast {

#define GEN_PASS_DEF_FOLDINTOLINEARPASS
#include "compiler/simplify/Passes.h.inc"

using namespace graph;

/// The float conv, matmul or norm with constant parameters that makes `value`,
/// if nothing else sees that.
static Operation *getLinearProducer(Value value) {
  Operation *op = value.getDefiningOp();
  if (!isa_and_nonnull<ConvOp, LayerNormOp, MatMulOp, RmsNormOp>(op) ||
      !value.hasOneUse() || !getElementType(value).isF32())
    return nullptr;
  return llvm::all_of(op->getOperands().drop_front(), getConstantAttr)
             ? op
             : nullptr;
}

/// Whether `value` is a constant that varies along the last axis at most. A
/// mask is not: in the bias it would keep the whole op from being quantized.
static bool isPerChannelConstant(Value value) {
  if (!getConstantAttr(value) ||
      llvm::product_of(getShape(value).drop_back()) != 1)
    return false;
  FailureOr<ConstantData> data = evaluate(value);
  return succeeded(data) && llvm::all_of(data->getValues<float>(), [](float x) {
           return std::abs(x) < kMaskMagnitude;
         });
}

static bool hasZero(Value constant) {
  return llvm::is_contained(evaluate(constant)->getValues<float>(), 0.0f);
}

/// Each fold copies the list of sources, so a long chain keeps only its first.
static Location addSource(Location sources, Location source) {
  constexpr size_t kMaxSources = 32;
  if (getSourceNames(sources).size() >= kMaxSources)
    return sources;
  return FusedLoc::get(sources.getContext(), {sources, source});
}

namespace {
/// linear(x, w, b) * c = linear(x, w * c, b * c), and
/// linear(x, w, b) + c = linear(x, w, b + c); likewise for / and -.
template <typename Op>
struct FoldPerChannelConstant : OpRewritePattern<Op> {
  using OpRewritePattern<Op>::OpRewritePattern;
  static constexpr bool kScales = llvm::is_one_of<Op, MulOp, DivOp>::value;

  LogicalResult matchAndRewrite(Op op,
                                PatternRewriter &rewriter) const override {
    // The folder has moved a commutative op's constant to the right.
    Operation *linear = getLinearProducer(op.getLhs());
    if (!linear || op.getLhs().getType() != op.getType() ||
        !isPerChannelConstant(op.getRhs()) ||
        (kScales && isQuantized(linear->getOperand(1))) ||
        (std::is_same_v<Op, DivOp> && hasZero(op.getRhs())))
      return failure();

    graph::Builder builder(rewriter, addSource(linear->getLoc(), op.getLoc()));
    Value constant = builder.reshape(op.getRhs(), getShape(op.getRhs()).back());
    SmallVector<Value> operands(linear->getOperands());
    if constexpr (kScales) {
      for (Value &parameter : llvm::drop_begin(operands))
        parameter = builder.binary<Op>(parameter, constant);
    } else {
      int64_t channels = op.getType().getShape().back();
      if (operands.size() == 2)
        operands.push_back(
            builder.constant(SmallVector<float>(channels), channels));
      operands.back() = builder.binary<Op>(operands.back(), constant);
    }
    rewriter.replaceOp(op, builder.rebuild(linear, operands));
    return success();
  }
};

/// Only for a convolution, since a pool does not pad with zeros.
struct FoldZeroPadding : OpRewritePattern<ConvOp> {
  using OpRewritePattern::OpRewritePattern;

  LogicalResult matchAndRewrite(ConvOp conv,
                                PatternRewriter &rewriter) const override {
    auto pad = conv.getInput().getDefiningOp<PadOp>();
    auto isSpatial = [](ArrayRef<int64_t> pads) {
      return pads.front() == 0 && pads.back() == 0;
    };
    if (!pad || !pad.getValue().isZero() || !isSpatial(pad.getBefore()) ||
        !isSpatial(pad.getAfter()))
      return failure();

    auto addSpatial = [](ArrayRef<int64_t> own, ArrayRef<int64_t> pads) {
      SmallVector<int64_t> sums(own);
      for (auto [sum, extra] : llvm::zip(sums, pads.drop_front()))
        sum += extra;
      return sums;
    };
    rewriter.modifyOpInPlace(conv, [&] {
      conv.setPadsBefore(addSpatial(conv.getPadsBefore(), pad.getBefore()));
      conv.setPadsAfter(addSpatial(conv.getPadsAfter(), pad.getAfter()));
      conv.getInputMutable().assign(pad.getInput());
    });
    return success();
  }
};

struct FoldIntoLinearPass : impl::FoldIntoLinearPassBase<FoldIntoLinearPass> {
  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    patterns.add<FoldPerChannelConstant<AddOp>, FoldPerChannelConstant<SubOp>,
                 FoldPerChannelConstant<MulOp>, FoldPerChannelConstant<DivOp>,
                 FoldZeroPadding>(&getContext());
    if (failed(applyPatternsGreedily(
            getOperation(), std::move(patterns),
            GreedyRewriteConfig().setUseTopDownTraversal())))
      signalPassFailure();
  }
};
} // namespace

} // namespace mlir::precast
