#include "compiler/backends/qnn/OpTable.h"
#include "compiler/backends/qnn/QuantizerRules.h"
#include "compiler/backends/qnn/rewrites/Rewrites.h"
#include "compiler/simplify/Matchers.h"
#include "dialects/graph/Constants.h"
#include "dialects/graph/Expansion.h"
#include "dialects/qnn/Encodings.h"

namespace mlir::precast::qnn {

using namespace graph;

static unsigned getBits(Value value) {
  return 8 * getElementBytes(getElementType(value));
}

/// The encoding in `format` that covers what `stored` can hold.
static Type getCover(Value stored, OperandFormat format) {
  Encoding given = Encoding::get(stored);
  auto getReal = [&](int64_t value) {
    return (value - given.getZeroPoint()) * given.getScale();
  };
  return coverRange(stored.getContext(), getReal(given.lowest),
                    getReal(given.highest), format);
}

/// The NPU computes into its own encoding, and the model's is a step after it.
static Value imposeFixedEncoding(KernelOp op, graph::Builder &builder) {
  Value result = op->getResult(0);
  const OpRow *row = isQuantized(result) ? findRow(op) : nullptr;
  if (!row || !checkFixedEncoding(row->name, result))
    return nullptr;
  Type fixed =
      getFixedEncoding(row->name, getStorageType(getElementType(result)));
  return builder.convert<QuantizeOp>(
      builder.retype(op, op->getOperands(), fixed), getElementType(result));
}

/// The same real values, over unsigned bytes.
static Type makeUnsigned(Value value) {
  Encoding encoding = Encoding::get(value);
  encoding.zeroPoints.front() -= encoding.lowest;
  return encoding.toType(
      IntegerType::get(value.getContext(), 8, IntegerType::Unsigned));
}

static Value computeUnsigned(HardSigmoidOp op, graph::Builder &builder) {
  if (getKind(getElementType(op)) != SFixed8 || getBits(op.getInput()) != 8)
    return nullptr;
  Value input =
      builder.convert<QuantizeOp>(op.getInput(), makeUnsigned(op.getInput()));
  return builder.convert<QuantizeOp>(
      builder.retype(op, input, makeUnsigned(op)), getElementType(op));
}

/// Left unsigned, a 16-bit second operand would be cut to 8 bits.
static Value convertSecondOperand(MatMulOp op, const Fleet &fleet,
                                  graph::Builder &builder) {
  if (op.getBias() || !isQuantized(op) ||
      getKind(getElementType(op.getRhs())) != UFixed16)
    return nullptr;
  OperandFormat format =
      *getEncodingRules(op, getBits(op.getLhs()), fleet).secondOperand;
  return builder.rebuild(
      op, {op.getLhs(), builder.convert<QuantizeOp>(
                            op.getRhs(), getCover(op.getRhs(), format))});
}

/// The tensors that the float operands of `op` are dequantized from, if they
/// are all of a `kind` that the NPU takes for it.
static std::optional<SmallVector<Value>>
findStored(Operation *op, ValueRange operands, unsigned kind) {
  const OpRow *row = findRow(op);
  if (!row || (row->kinds & kind & kFixed) == 0)
    return std::nullopt;
  SmallVector<Value> all;
  for (Value operand : operands) {
    Value stored = getDequantized(operand);
    if (getElementType(operand).isF32() &&
        (!stored || getKind(getElementType(stored)) != kind))
      return std::nullopt;
    all.push_back(stored ? stored : operand);
  }
  return all;
}

/// quantize(op(dequantize(x))) = op(x), for ops that only a delegate has so.
static Value absorbConversions(QuantizeOp quantize, const Fleet &fleet,
                               graph::Builder &outer) {
  Operation *op = quantize.getInput().getDefiningOp();
  if (!op || !op->hasTrait<Expandable>() || !op->hasOneUse() ||
      hasQuantizedTypes(op))
    return nullptr;
  bool isNorm = isa<LayerNormOp, RmsNormOp>(op);
  Type encoding = getElementType(quantize);
  std::optional<SmallVector<Value>> operands = findStored(
      op, op->getOperands().take_front(isNorm ? 1 : op->getNumOperands()),
      getKind(encoding));
  // A norm's bias is first taken off, or not at all.
  if (!operands || (isa<RmsNormOp>(op) && op->getNumOperands() > 2) ||
      (isNorm &&
       !llvm::all_of(op->getOperands().drop_front(), getRealConstant)))
    return nullptr;
  graph::Builder builder(outer.getOpBuilder(), op->getLoc());
  if (isNorm)
    operands = encodeNormOperands(
        builder, op, operands->front(),
        *getEncodingRules(op, getBits(quantize), fleet).secondOperand);
  Type result =
      sharesEncoding(op) ? getElementType(operands->front()) : encoding;
  return outer.convert<QuantizeOp>(builder.retype(op, *operands, result),
                                   encoding);
}

/// Likewise for an op whose result is no real number.
static Value absorbDequantize(Operation *op, graph::Builder &builder) {
  Value first = getDequantized(op->getOperand(0));
  std::optional<SmallVector<Value>> operands =
      first ? findStored(op, op->getOperands(), getKind(getElementType(first)))
            : std::nullopt;
  return operands ? builder.rebuild(op, *operands) : nullptr;
}

/// Beside a float input, the NPU takes a norm's constants as floats.
static Value dequantizeConstants(Operation *op, graph::Builder &builder) {
  ValueRange constants = op->getOperands().drop_front();
  if (llvm::none_of(constants, getDequantized) ||
      !llvm::all_of(constants, getRealConstant))
    return nullptr;
  SmallVector<Value> operands = {op->getOperand(0)};
  for (Value constant : constants)
    operands.push_back(builder.constant(getRealConstant(constant)));
  return builder.rebuild(op, operands);
}

void addEncodingRewrites(RewritePatternSet &patterns, const Fleet &fleet) {
  addRewrite<KernelOp>(patterns, imposeFixedEncoding);
  addRewrite<MatMulOp>(patterns, [fleet](MatMulOp op, graph::Builder &builder) {
    return convertSecondOperand(op, fleet, builder);
  });
  addRewrite<QuantizeOp>(patterns,
                         [fleet](QuantizeOp op, graph::Builder &builder) {
                           return absorbConversions(op, fleet, builder);
                         });
  addRewrite<HardSigmoidOp>(patterns, computeUnsigned);
  addRewrite<CompareOp>(patterns, absorbDequantize);
  addRewrite<TopKOp>(patterns, absorbDequantize);
  addRewrite<LayerNormOp>(patterns, dequantizeConstants);
  addRewrite<RmsNormOp>(patterns, dequantizeConstants);
}

} // namespace mlir::precast::qnn
