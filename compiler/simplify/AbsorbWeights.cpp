#include "compiler/simplify/Matchers.h"
#include "compiler/simplify/Passes.h"
#include "dialects/graph/Builder.h"
#include "dialects/graph/Constants.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace mlir::precast {

#define GEN_PASS_DEF_ABSORBWEIGHTSPASS
#include "compiler/simplify/Passes.h.inc"

using namespace graph;

/// This many products of 8-bit values, less zero points, fit in an i32.
static constexpr int64_t kMaxExactDepth = INT32_MAX / (255 * 255);

namespace {
/// The operands of a `dequantize_blocks` of constants.
struct Blocks {
  /// Applies `change` to each of the operands.
  void transform(function_ref<Value(Value)> change) {
    for (Value *part : {&stored, &scales, &zeroPoints})
      if (*part)
        *part = change(*part);
  }
  Value dequantize(graph::Builder &builder) const {
    return builder.dequantizeBlocks(stored, scales, zeroPoints, extents);
  }

  Value stored;
  Value scales;
  Value zeroPoints;
  Shape extents;
};
} // namespace

/// The extents of the blocks that `real` is dequantized from, if it is made of
/// constants that have several scales.
static std::optional<Shape> matchBlockExtents(Value real) {
  Operation *op = real.getDefiningOp();
  if (!isa_and_nonnull<DequantizeBlocksOp, DequantizeOp>(op) ||
      !llvm::all_of(op->getOperands(), getConstantAttr) ||
      getElementCount(real) == 0)
    return std::nullopt;
  if (auto blocks = dyn_cast<DequantizeBlocksOp>(op))
    return Shape(blocks.getBlock());
  Value stored = op->getOperand(0);
  int32_t axis = Encoding::get(stored).axis;
  if (axis < 0 || getElementBytes(getElementType(stored)) > 2)
    return std::nullopt;
  Shape extents(getShape(stored));
  extents[axis] = 1;
  return extents;
}

/// For a value that `matchBlockExtents` accepts.
static Blocks getBlocks(Value real, graph::Builder &builder) {
  Shape extents = *matchBlockExtents(real);
  if (auto op = real.getDefiningOp<DequantizeBlocksOp>())
    return {op.getInput(), op.getScales(), op.getZeroPoints(), extents};

  Value stored = getDequantized(real);
  Encoding encoding = Encoding::get(stored);
  Type storage = getStorageType(getElementType(stored));
  Shape grid(extents.size(), 1);
  grid[encoding.axis] = encoding.scales.size();
  Value zeroPoints;
  if (!encoding.isSymmetric())
    zeroPoints = builder.convert<CastOp>(
        builder.indices(llvm::to_vector_of<int64_t>(encoding.zeroPoints), grid),
        storage);
  Value plain = builder.convert<CastOp>(stored, storage);
  return {plain, builder.constant(encoding.scales, grid), zeroPoints, extents};
}

static LogicalResult transposeBlocks(TransposeOp op,
                                     PatternRewriter &rewriter) {
  if (!matchBlockExtents(op.getInput()))
    return failure();
  graph::Builder builder(rewriter, op.getLoc());
  Blocks blocks = getBlocks(op.getInput(), builder);
  blocks.transform(
      [&](Value part) { return builder.transpose(part, op.getPermutation()); });
  blocks.extents = applyPermutation(blocks.extents, op.getPermutation());
  rewriter.replaceOp(op, blocks.dequantize(builder));
  return success();
}

static LogicalResult gatherBlocks(GatherOp op, PatternRewriter &rewriter) {
  std::optional<Shape> extents = matchBlockExtents(op.getInput());
  size_t axis = op.getAxis();
  if (!extents || op.getType().getRank() == 0 ||
      op.getType().getNumElements() == 0)
    return failure();
  bool sharesScales = (*extents)[axis] >= getShape(op.getInput())[axis];
  if (!sharesScales && (*extents)[axis] != 1)
    return failure();

  // The axes of the indices take the place of the gathered one.
  ArrayRef<int64_t> indices = getShape(op.getIndices());
  Shape ones(indices.size(), 1);
  auto replaceAxis = [&](ArrayRef<int64_t> shape, ArrayRef<int64_t> axes) {
    return llvm::to_vector<4>(llvm::concat<const int64_t>(
        shape.take_front(axis), axes, shape.drop_front(axis + 1)));
  };
  graph::Builder builder(rewriter, op.getLoc());
  Blocks blocks = getBlocks(op.getInput(), builder);
  blocks.transform([&, stored = blocks.stored](Value part) {
    return sharesScales && part != stored
               ? builder.reshape(part, replaceAxis(getShape(part), ones))
               : builder.create<GatherOp>(part, op.getIndices(), axis);
  });
  blocks.extents = replaceAxis(*extents, sharesScales ? indices : ones);
  rewriter.replaceOp(op, blocks.dequantize(builder));
  return success();
}

/// `bias` may be null. A dequantized constant becomes a float one.
static Value getRealBias(graph::Builder &builder, Value bias) {
  TypedAttr constant = bias ? getRealConstant(bias) : nullptr;
  return constant ? builder.constant(constant) : bias;
}

static Value addBias(graph::Builder &builder, Value sums, Value bias) {
  return bias ? builder.binary<AddOp>(sums, getRealBias(builder, bias)) : sums;
}

static LogicalResult multiplyByBlocks(MatMulOp op, PatternRewriter &rewriter) {
  // The importer has given the weights the rank of the input.
  Value weights = op.getRhs();
  if (auto reshape = weights.getDefiningOp<ReshapeOp>())
    weights = reshape.getInput();
  std::optional<Shape> extents = matchBlockExtents(weights);
  if (!extents || !weights.getDefiningOp<DequantizeBlocksOp>() ||
      getShape(weights) != getShape(op.getRhs()).take_back(2))
    return failure();
  // One scale for all of a block's columns is repeated for each.
  int64_t columns = getShape(weights).back();
  auto owners = llvm::map_to_vector(llvm::seq(columns), [&](int64_t column) {
    return column / extents->back();
  });

  graph::Builder builder(rewriter, op.getLoc());
  Blocks blocks = getBlocks(weights, builder);
  for (Value *part : {&blocks.scales, &blocks.zeroPoints})
    if (*part && extents->back() > 1)
      *part =
          builder.create<GatherOp>(*part, builder.indices(owners, columns), 1);
  Value product = builder.create<BlockMatMulOp>(
      op.getLhs(), blocks.stored, blocks.scales, blocks.zeroPoints,
      std::min(extents->front(), getShape(weights).front()));
  rewriter.replaceOp(op, addBias(builder, product, op.getBias()));
  return success();
}

/// The quantized input of a conv or matmul, if its sums with `weights` fit.
static Value getIntegerInput(Operation *op, Value weights) {
  Value input = getDequantized(op->getOperand(0));
  ArrayRef<int64_t> shape = getShape(weights).drop_back();
  int64_t depth = isa<ConvOp>(op) ? llvm::product_of(shape) : shape.back();
  auto isByte = [](Value value) {
    return getElementBytes(getElementType(value)) == 1;
  };
  return input && isActivationEncoding(getElementType(input)) &&
                 isByte(input) && isByte(weights) && depth <= kMaxExactDepth
             ? input
             : nullptr;
}

template <typename Op>
static LogicalResult readQuantizedWeights(Op op, PatternRewriter &rewriter) {
  Value weights = getQuantizedWeights(op);
  if (!weights || getElementCount(weights) == 0)
    return failure();
  Value input = getIntegerInput(op, weights);
  if (!input && !getConstantAttr(weights))
    return failure();

  graph::Builder builder(rewriter, op.getLoc());
  if (!input) {
    SmallVector<Value> operands{op->getOperand(0), weights};
    if (op.getBias())
      operands.push_back(getRealBias(builder, op.getBias()));
    rewriter.replaceOp(op, builder.rebuild(op, operands));
    return success();
  }
  int64_t channels = getShape(weights).back();
  Encoding encoding =
      Encoding::get(weights).ofSums(Encoding::get(input).getScale(), channels);
  Value sums = builder.convert<CastOp>(
      builder.retype(op, {input, weights}, rewriter.getI32Type()),
      rewriter.getF32Type());
  sums =
      builder.binary<MulOp>(sums, builder.constant(encoding.scales, channels));
  rewriter.replaceOp(op, addBias(builder, sums, op.getBias()));
  return success();
}

namespace {
struct AbsorbWeightsPass : impl::AbsorbWeightsPassBase<AbsorbWeightsPass> {
  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    patterns.add(gatherBlocks);
    patterns.add(multiplyByBlocks);
    patterns.add(readQuantizedWeights<ConvOp>);
    patterns.add(readQuantizedWeights<MatMulOp>);
    patterns.add(transposeBlocks);
    if (failed(applyPatternsGreedily(
            getOperation(), std::move(patterns),
            GreedyRewriteConfig().setUseTopDownTraversal())))
      signalPassFailure();
  }
};
} // namespace

} // namespace mlir::precast
