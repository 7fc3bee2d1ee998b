#include "compiler/simplify/GuardedSoftmax.h"
#include "compiler/simplify/Matchers.h"
#include "compiler/simplify/Passes.h"
#include "dialects/graph/Builder.h"
#include "dialects/graph/Constants.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace mlir::precast {

#define GEN_PASS_DEF_RECOMPOSEATTENTIONPASS
#include "compiler/simplify/Passes.h.inc"

using namespace graph;

static Extents getBatch(Value matrices) {
  return getExtents(matrices).drop_back(2);
}

/// The input of a reshape that only regroups a batch of matrices, or null.
static Value matchRebatch(Value value) {
  auto reshape = value.getDefiningOp<ReshapeOp>();
  return reshape && getExtents(reshape.getInput()).take_back(2) ==
                        getExtents(value).take_back(2)
             ? reshape.getInput()
             : nullptr;
}

static Value skipRebatch(Value value) {
  Value input = matchRebatch(value);
  return input ? input : value;
}

/// The x of `x * c` or `x / c`, or null. It multiplies `scale` by that factor.
static Value matchScaled(Value value, float &scale) {
  Operation *op = value.getDefiningOp();
  if (!isa_and_nonnull<MulOp, DivOp>(op) ||
      op->getOperand(0).getType() != value.getType())
    return nullptr;
  std::optional<float> factor = matchScalar(op->getOperand(1));
  if (!factor || !std::isnormal(*factor))
    return nullptr;
  scale = isa<MulOp>(op) ? scale * *factor : scale / *factor;
  return op->getOperand(0);
}

namespace {
struct Mask {
  Value value;
  /// The batch of the scores to which it was applied.
  Extents batch;
  /// For a mask of i1 that is true where a key is hidden.
  bool isInverted = false;
  /// For one that was added before the scores were scaled.
  float factor = 1;
};

/// The input of a softmax: a product, scaled and then masked.
struct Scores {
  static std::optional<Scores> match(Value value, int depth);

  MatMulOp product;
  float scale = 1;
  SmallVector<Mask> masks = {};
  std::optional<float> fill = std::nullopt;
};
} // namespace

/// No spelling has more steps between the product and the softmax.
static constexpr int kMaxScoreSteps = 10;

static std::optional<Scores> matchSelected(SelectOp select, int depth) {
  std::optional<float> fill = matchScalar(select.getIfFalse());
  bool isInverted = !fill;
  if (isInverted)
    fill = matchScalar(select.getIfTrue());
  Value kept = isInverted ? select.getIfFalse() : select.getIfTrue();
  if (!fill || kept.getType() != select.getType())
    return std::nullopt;
  std::optional<Scores> scores = Scores::match(kept, depth);
  if (!scores || scores->fill.value_or(*fill) != *fill)
    return std::nullopt;
  scores->fill = fill;
  scores->masks.push_back({select.getCondition(), getBatch(kept), isInverted});
  return scores;
}

std::optional<Scores> Scores::match(Value value, int depth) {
  if (depth-- == 0)
    return std::nullopt;
  if (auto product = value.getDefiningOp<MatMulOp>()) {
    // Constant keys are a layer's weights, which are better packed.
    if (product.getBias() || getConstantAttr(product.getRhs()) ||
        isQuantized(product.getRhs()))
      return std::nullopt;
    return Scores{product};
  }
  if (Value input = matchRebatch(value))
    return match(input, depth);
  if (auto select = value.getDefiningOp<SelectOp>())
    return matchSelected(select, depth);

  float factor = 1;
  if (Value input = matchScaled(value, factor)) {
    std::optional<Scores> scores = match(input, depth);
    if (!scores)
      return std::nullopt;
    for (Mask &mask : scores->masks)
      mask.factor *= factor;
    if (scores->fill)
      *scores->fill *= factor;
    scores->scale *= factor;
    return scores;
  }
  if (auto add = value.getDefiningOp<AddOp>())
    for (unsigned side : {0, 1})
      if (Value input = add->getOperand(side); input.getType() == add.getType())
        if (std::optional<Scores> scores = match(input, depth)) {
          scores->masks.push_back({add->getOperand(1 - side), getBatch(add)});
          return scores;
        }
  return std::nullopt;
}

/// `value` without the constant factors that only it needs.
static Value takeScale(graph::Builder &builder, Value value, float &scale) {
  Operation *op = value.getDefiningOp();
  if (!op || !value.hasOneUse())
    return value;
  if (Value input = matchScaled(value, scale))
    return takeScale(builder, input, scale);
  if (!isa<ReshapeOp, TransposeOp>(op))
    return value;
  Value input = takeScale(builder, op->getOperand(0), scale);
  return input == op->getOperand(0) ? value : builder.rebuild(op, input);
}

/// Transposes before any regrouping, where it cancels the model's own.
static Value transposeKeys(graph::Builder &builder, Value keys) {
  Extents shape = getExtents(keys);
  std::swap(shape.end()[-2], shape.back());
  return builder.reshape(builder.transposeMatrices(skipRebatch(keys)), shape);
}

/// Matrices that broadcast to the batch `from`, so that they broadcast to `to`
/// instead. They are repeated only if `to` does not just split axes of `from`.
static Value rebatch(graph::Builder &builder, Value matrices,
                     const Extents &from, const Extents &to) {
  Extents matrix = getExtents(matrices).take_back(2), batch(to.size(), 1);
  size_t next = 0;
  for (auto [own, whole] : llvm::zip(getBatch(matrices), from)) {
    Extent covered = 1;
    for (; covered != whole && next < to.size(); covered = covered * to[next++])
      batch[next] = own == 1 ? 1 : to[next];
    if (covered != whole)
      return builder.reshape(
          builder.broadcast(matrices, from.followedBy(matrix)),
          to.followedBy(matrix));
  }
  return builder.reshape(matrices, batch.followedBy(matrix));
}

/// A mask that is spread out for nothing, as it was before that.
static Value skipBroadcast(Value mask) {
  auto broadcast = mask.getDefiningOp<BroadcastOp>();
  return broadcast ? broadcast.getInput() : mask;
}

static Value buildAttention(graph::Builder &builder, Scores scores,
                            MatMulOp last, bool zeroBlind) {
  // The batch with the most axes lets the most operands broadcast.
  Extents batch = getBatch(scores.product);
  for (const Mask &mask : scores.masks)
    if (mask.batch.size() >= batch.size())
      batch = mask.batch;
  auto masks = llvm::map_to_vector(scores.masks, [&](const Mask &mask) {
    Value value = skipBroadcast(mask.value);
    if (mask.factor != 1 && getElementType(value).isF32())
      value = builder.binary<MulOp>(value, builder.constant(mask.factor, {}));
    if (mask.isInverted)
      value = builder.binary<BitwiseOp>(
          value,
          builder.convert<CastOp>(builder.constant(1.0f, {}),
                                  getElementType(value)),
          BitOperation::Xor);
    return rebatch(builder, value, mask.batch, batch);
  });

  Extents first = getBatch(scores.product);
  Value query = takeScale(builder, scores.product.getLhs(), scores.scale);
  query = rebatch(builder, query, first, batch);
  Value key = takeScale(builder, scores.product.getRhs(), scores.scale);
  key = rebatch(builder, transposeKeys(builder, key), first, batch);
  Value value = rebatch(builder, last.getRhs(), getBatch(last), batch);
  return builder.reshape(builder.create<AttentionOp>(
                             query, key, value, masks, APFloat(scores.scale),
                             APFloat(scores.fill.value_or(0)), zeroBlind),
                         getExtents(last));
}

static LogicalResult recomposeAttention(MatMulOp last,
                                        PatternRewriter &rewriter) {
  Value weights = skipRebatch(last.getLhs());
  auto guard = weights.getDefiningOp<SelectOp>();
  SoftmaxOp softmax =
      guard ? matchGuardedSoftmax(guard) : weights.getDefiningOp<SoftmaxOp>();
  // Weights that something else reads would be computed twice.
  if (!softmax || !weights.hasOneUse() || !last.getLhs().hasOneUse() ||
      isQuantized(softmax) || last.getBias() ||
      getConstantAttr(last.getRhs()) || getElementCount(last) == 0 ||
      getElementCount(softmax) == 0 ||
      !last.getType().getElementType().isF32() ||
      getBatch(last) != getBatch(last.getLhs()) ||
      static_cast<int64_t>(softmax.getAxis()) + 1 !=
          softmax.getType().getRank())
    return failure();
  std::optional<Scores> scores =
      Scores::match(softmax.getInput(), kMaxScoreSteps);
  if (!scores)
    return failure();
  graph::Builder builder(
      rewriter, rewriter.getFusedLoc({scores->product.getLoc(),
                                      softmax.getLoc(), last.getLoc()}));
  rewriter.replaceOp(last, buildAttention(builder, *scores, last, bool(guard)));
  return success();
}

static bool changesNoScore(Value mask) {
  FailureOr<ConstantData> data = evaluate(mask);
  if (failed(data))
    return false;
  if (!getElementType(mask).isF32())
    return !llvm::is_contained(data->getBytes(), 0);
  return llvm::all_of(data->getValues<float>(),
                      [](float addend) { return addend == 0; });
}

/// Exporters spell out a mask even for a model that sees every key.
static LogicalResult dropIdleMask(AttentionOp op, PatternRewriter &rewriter) {
  auto idle = llvm::find_if(op.getMasks(), changesNoScore);
  if (idle == op.getMasks().end())
    return failure();
  rewriter.modifyOpInPlace(
      op, [&] { op.getMasksMutable().erase(idle.getIndex()); });
  return success();
}

/// A broadcast that only repeats whole matrices, under any regrouping, or null.
static BroadcastOp matchRepeated(Value matrices) {
  auto repeated = skipRebatch(matrices).getDefiningOp<BroadcastOp>();
  return repeated && getExtents(repeated.getInput()).take_back(2) ==
                         getExtents(matrices).take_back(2)
             ? repeated
             : nullptr;
}

/// Models repeat their keys and values for the heads that share them.
static LogicalResult shareRepeatedKeys(AttentionOp op,
                                       PatternRewriter &rewriter) {
  BroadcastOp keys = matchRepeated(op.getKey()),
              values = matchRepeated(op.getValue());
  if (!keys || !values || getBatch(keys) != getBatch(values) ||
      !llvm::all_equal({getBatch(op), getBatch(op.getQuery()),
                        getBatch(op.getKey()), getBatch(op.getValue())}) ||
      getElementCount(op) == 0)
    return failure();
  graph::Builder builder(rewriter, op.getLoc());
  auto regroup = [&](Value matrices) {
    return rebatch(builder, matrices, getBatch(op), getBatch(keys));
  };
  SmallVector<Value> operands = {regroup(op.getQuery()), keys.getInput(),
                                 values.getInput()};
  llvm::append_range(operands, llvm::map_range(op.getMasks(), regroup));
  rewriter.replaceOp(
      op, builder.reshape(builder.rebuild(op, operands), getExtents(op)));
  return success();
}

/// The first rows of a cache are taken last, where a kernel can take them by
/// reading no further.
static LogicalResult sliceCacheLast(ReshapeOp op, PatternRewriter &rewriter) {
  Value input = matchRebatch(op);
  auto slice = input ? input.getDefiningOp<SliceOp>() : nullptr;
  if (!slice || !varies(slice) || !op->hasOneUse() ||
      !isa<AttentionOp>(*op->user_begin()) || op.getType().getRank() < 2 ||
      getBatch(slice) != getBatch(slice.getInput()) ||
      slice.getStarts() != ArrayRef(Shape(slice.getStarts().size(), 0)) ||
      slice.getSteps() != ArrayRef(Shape(slice.getSteps().size(), 1)))
    return failure();
  graph::Builder builder(rewriter, op.getLoc());
  Value cache = builder.reshape(
      slice.getInput(),
      getBatch(op).followedBy(getExtents(slice.getInput()).take_back(2)));
  size_t rank = op.getType().getRank();
  rewriter.replaceOp(op, builder.slice(cache, Shape(rank, 0), Shape(rank, 1),
                                       getExtents(op.getType())));
  return success();
}

namespace {
struct RecomposeAttentionPass
    : impl::RecomposeAttentionPassBase<RecomposeAttentionPass> {
  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    patterns.add(recomposeAttention);
    patterns.add(dropIdleMask);
    patterns.add(shareRepeatedKeys);
    patterns.add(sliceCacheLast);
    if (failed(applyPatternsGreedily(getOperation(), std::move(patterns))))
      signalPassFailure();
  }
};
} // namespace

} // namespace mlir::precast
