#include "compiler/backends/cpu/kernels/Support.h"

#include "compiler/backends/cpu/kernels/BlockedFilter.h"
#include "compiler/backends/cpu/kernels/Generators.h"
#include "compiler/backends/cpu/kernels/Geometry.h"
#include "compiler/backends/cpu/kernels/SumBounds.h"
#include "compiler/backends/cpu/kernels/WideSums.h"
#include "dialects/graph/Constants.h"
#include "dialects/graph/Expansion.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::precast::cpu {

using namespace graph;
using Reason = std::optional<std::string>;

/// Each input has loops of its own, and LLVM's time grows much faster than
/// their number.
static constexpr size_t kMaxConcatInputs = 64;

bool isActivation(Value value) {
  Type type = getElementType(value);
  auto quantized = dyn_cast<quant::UniformQuantizedType>(type);
  return quantized ? llvm::is_contained({8u, 16u},
                                        quantized.getStorageTypeIntegralWidth())
                   : type.isF32();
}

static Reason checkActivations(ValueRange operands, Value result) {
  if (llvm::all_of(operands, isActivation) && isActivation(result))
    return std::nullopt;
  return "only f32 values, and those quantized per tensor to 8 or 16 bits, "
         "have generated code";
}

static Reason checkIntegerSums(Operation *op) {
  Value weights = op->getOperand(1);
  if (getElementBytes(getElementType(weights)) > 1)
    return "the weights have more than 8 bits";
  SumBounds bounds = SumBounds::get(op);
  if (!bounds.isWide())
    return std::nullopt;
  if (bounds.getProducts() + bounds.bias > WideSums::kLimit)
    return "its sums could overflow 40 bits";
  // Each tap may be a term, beside those into which long runs are cut.
  if (isa<ConvOp>(op) && llvm::product_of(getShape(weights).drop_back(2)) >
                             WideSums::kMaxTerms / 2)
    return "its window is too large for sums beyond 32 bits";
  return std::nullopt;
}

bool hasPackableWeights(Operation *op) {
  return (getConstantAttr(op->getOperand(1)) || findBlockedFilter(op)) &&
         Geometry::get(op);
}

static Reason checkLinear(Operation *op) {
  if (!hasPackableWeights(op)) {
    if (isa<ConvOp>(op))
      return Geometry::get(op) ? "the filter is not constant"
                               : "it has three spatial axes";
    Value rhs = op->getOperand(1);
    if (!isActivation(rhs) ||
        isQuantized(rhs) != isQuantized(op->getOperand(0)))
      return "its right side is not one constant matrix, and is not encoded "
             "like the left";
  }
  Value input = op->getOperand(0), result = op->getResult(0);
  if (Reason reason =
          checkActivations(input, isQuantized(result) ? result : input))
    return reason;
  return isQuantized(input) ? checkIntegerSums(op) : std::nullopt;
}

static Reason checkBlockMatMul(BlockMatMulOp op) {
  if (llvm::all_of(op->getOperands().drop_front(), getConstantAttr))
    return std::nullopt;
  return "the weights are not constant";
}

static bool isDecodedByUser(OpOperand &use) {
  Operation *user = use.getOwner();
  if (isa<ReshapeOp>(user))
    return llvm::all_of(user->getUses(), isDecodedByUser);
  return use.getOperandNumber() == 1 && findBlockedFilter(user) &&
         !whyNoKernel(user);
}

static Reason checkDequantizeBlocks(DequantizeBlocksOp op) {
  if (llvm::all_of(op->getUses(), isDecodedByUser))
    return std::nullopt;
  return "only constant blocks that convolutions read have generated code";
}

static bool hasEmptyWindow(const Axis &axis) {
  if (axis.varies())
    return axis.isPadded() &&
           (axis.dilation > 1 ||
            std::max(axis.padBefore, axis.padAfter) >= axis.taps);
  return llvm::any_of(llvm::seq(axis.output.getMax()), [&](int64_t position) {
    Range taps = axis.getTapsInside(position);
    return taps.begin.getConstant() >= taps.end.getConstant();
  });
}

static Reason checkPooling(Operation *op) {
  std::optional<Geometry> geometry = Geometry::get(op);
  if (!geometry && getExtents(op->getResult(0)).drop_front().varies())
    return "its channels vary";
  if (!geometry)
    return isa<ReduceMeanOp>(op) ? "the reduced axes are not neighbours"
                                 : "it has three spatial axes";
  if (hasEmptyWindow(geometry->height) || hasEmptyWindow(geometry->width))
    return "a window holds only padding";
  if (isQuantized(op->getResult(0)) &&
      geometry->height.taps * geometry->width.taps >
          std::min<int64_t>(INT32_MAX,
                            WideSums::kLimit /
                                getGreatestCentered(op->getOperand(0))))
    return "its sums could overflow 40 bits";
  return checkActivations(op->getOperands(), op->getResult(0));
}

static Reason checkSoftmax(SoftmaxOp op) {
  if (static_cast<int64_t>(op.getAxis()) != op.getType().getRank() - 1)
    return "its axis is not the last";
  // Vector code sums in another order, which could change a stored value.
  return isQuantized(op) ? Reason("it is quantized") : std::nullopt;
}

static Reason checkMath(MathOp op) {
  if (!llvm::is_contained({MathFunction::Abs, MathFunction::Ceil,
                           MathFunction::Exp, MathFunction::Floor,
                           MathFunction::Round},
                          op.getKind()))
    return "there is no vector code for " + stringifyEnum(op.getKind()).str();
  return checkActivations(op.getInput(), op);
}

/// Values pass through registers as f32, which must not change the result.
static Reason checkCast(CastOp op) {
  Type from = getElementType(op.getInput());
  Type to = op.getType().getElementType();
  if (isQuantized(op.getInput()) || isQuantized(op))
    return "it converts the stored values of a quantized tensor";
  auto isLoadable = [](Type type) { return !type.isF64() && !isPacked(type); };
  if (from.isF32() ? isLoadable(to) && getElementBytes(to) <= 2
                   : isLoadable(from) && (to.isF32() || to.isInteger(1)))
    return std::nullopt;
  return "there is no vector code between these types";
}

static Reason checkReduce(ReduceOp op) {
  ArrayRef<int64_t> input = getShape(op.getInput());
  ArrayRef<int64_t> result = op.getType().getShape();
  const int64_t *reduced = llvm::mismatch(result, input).first;
  if (!llvm::is_contained({Combiner::Max, Combiner::Min}, op.getKind()) ||
      !op.getType().getElementType().isF32() ||
      llvm::product_of(ArrayRef(reduced, result.end())) != 1)
    return "only extremes of f32 over the last axes have generated code";
  return std::nullopt;
}

/// The last operand of a comparison, a choice or logic shows its type.
static Reason checkLogic(Operation *op) {
  Type type = getElementType(op->getOperands().back());
  if (isa<BitwiseOp>(op) ? type.isInteger(1) : type.isF32())
    return std::nullopt;
  return "only logic over f32 and bool values has generated code";
}

static Reason checkConcat(ConcatOp op) {
  if (op.getInputs().size() <= kMaxConcatInputs)
    return std::nullopt;
  return "it has more than " + std::to_string(kMaxConcatInputs) + " inputs";
}

static Reason checkAttention(AttentionOp op) {
  if (getColumns(op.getKey()).getConstant() &&
      getColumns(op.getValue()).getConstant())
    return std::nullopt;
  return "its features vary";
}

Reason whyNoKernel(Operation *op) {
  if (isView(op))
    return std::nullopt;
  if (needsExpansion(op))
    return "it has no quantized form on a CPU";
  for (Value value : llvm::concat<Value>(op->getOperands(), op->getResults()))
    if (getTensorType(value).getNumElements() == 0)
      return "a tensor is empty";

  return TypeSwitch<Operation *, Reason>(op)
      .Case<ConvOp, MatMulOp>(checkLinear)
      .Case<AvgPoolOp, MaxPoolOp, ReduceMeanOp>(checkPooling)
      .Case<SoftmaxOp>(checkSoftmax)
      .Case<MathOp>(checkMath)
      .Case<BlockMatMulOp>(checkBlockMatMul)
      .Case<DequantizeBlocksOp>(checkDequantizeBlocks)
      .Case<GatherOp>(checkGather)
      .Case<CastOp>(checkCast)
      .Case<ReduceOp>(checkReduce)
      .Case<BitwiseOp, CompareOp, SelectOp>(checkLogic)
      .Case<ConcatOp>(checkConcat)
      .Case<AttentionOp>(checkAttention)
      .Case<BroadcastOp, LayerNormOp, RmsNormOp, SliceOp, TransposeOp>(
          [](auto) { return std::nullopt; })
      .Case<AddOp, ClampOp, DequantizeOp, DivOp, GeluOp, GeluTanhOp,
            HardSigmoidOp, HardSwishOp, MaxOp, MinOp, MulOp, QuantizeOp,
            SigmoidOp, SiluOp, SqrtOp, SubOp, TanhOp>([&](auto) {
        return checkActivations(op->getOperands(), op->getResult(0));
      })
      .Default(Reason("there is no generator for this op"));
}

} // namespace mlir::precast::cpu
