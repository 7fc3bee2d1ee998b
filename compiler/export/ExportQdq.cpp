#include "compiler/export/ExportQdq.h"

#include "compiler/export/Operators.h"
#include "compiler/export/QdqGraph.h"
#include "dialects/graph/Expansion.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::precast {

using namespace graph;

/// Only Gemm adds its bias before rounding, and it takes two matrices.
static Value restateAsGemm(MatMulOp op, graph::Builder &builder) {
  Value weights = op.getRhs();
  ArrayRef<int64_t> matrix = getShape(weights).take_back(2);
  if (!isQuantized(weights) || !getConstantAttr(weights) ||
      getShape(weights).size() == 2 ||
      getElementCount(weights) != matrix[0] * matrix[1] ||
      getElementCount(weights) == 0)
    return nullptr;
  SmallVector<Value> operands(op->getOperands());
  operands[0] = builder.reshape(
      op.getLhs(), {getElementCount(op.getLhs()) / matrix[0], matrix[0]});
  operands[1] =
      builder.rearrangeConstant(weights, /*axis=*/1, [&](Value stored) {
        return builder.reshape(stored, matrix);
      });
  return builder.reshape(builder.rebuild(op, operands), getShape(op));
}

/// Plain sums of products are those of the same values with scales of 1.
static Value restateSums(Operation *op, graph::Builder &builder) {
  Type sums = getElementType(op->getResult(0));
  if (!isQuantized(op->getOperand(0)) || !sums.isInteger(32))
    return nullptr;
  Type f32 = builder.getOpBuilder().getF32Type();
  auto operands = llvm::map_to_vector(op->getOperands(), [&](Value operand) {
    if (!isQuantized(operand))
      return builder.convert<CastOp>(operand, f32);
    Encoding unit = Encoding::get(operand);
    llvm::fill(unit.scales, 1);
    Type type = unit.toType(getStorageType(getElementType(operand)));
    return builder.convert<DequantizeOp>(builder.convert<CastOp>(operand, type),
                                         f32);
  });
  return builder.convert<CastOp>(builder.retype(op, operands, f32), sums);
}

/// Qualcomm's compiler merges a Clip into the op before it, and then loses any
/// bound that the result's encoding does not impose.
static Value restateClamp(ClampOp op, graph::Builder &builder) {
  float low = op.getMin().convertToFloat(), high = op.getMax().convertToFloat();
  if (!isQuantized(op) || (low == 0 && high == INFINITY))
    return nullptr;
  Type type = getElementType(op);
  Encoding encoding = Encoding::get(type);
  auto bound = [&](float value) {
    return builder.expandToRank(
        builder.convert<QuantizeOp>(builder.constant(value, {}), type),
        getShape(op).size());
  };
  Value result = op.getInput();
  if (encoding.quantize(low) != encoding.lowest)
    result = builder.createAs<MaxOp>(type, result, bound(low));
  if (encoding.quantize(high) != encoding.highest)
    result = builder.createAs<MinOp>(type, result, bound(high));
  return builder.convert<QuantizeOp>(result, type);
}

/// A float op between conversions looks like a quantized one, and the HTP's
/// 16-bit Log is wrong. An op that changes no valid input parts the group.
static Value restateLog(MathOp op, graph::Builder &builder) {
  auto source = op.getInput().getDefiningOp<DequantizeOp>();
  if (op.getKind() != MathFunction::Log || !source ||
      getElementBytes(getElementType(source.getInput())) != 2 ||
      !llvm::all_of(op->getUsers(), llvm::IsaPred<QuantizeOp>))
    return nullptr;
  return builder.rebuild(op, builder.clamp(source, 0, INFINITY));
}

/// Null if `op` is fine as it is.
static Value restate(Operation *op) {
  OpBuilder ops(op);
  graph::Builder builder(ops, op->getLoc());
  if (auto blocks = dyn_cast<BlockMatMulOp>(op)) {
    Value weights = builder.dequantizeBlocks(
        blocks.getWeights(), blocks.getScales(), blocks.getZeroPoints(),
        {static_cast<int64_t>(blocks.getBlockSize()), 1});
    return builder.create<MatMulOp>(
        blocks.getLhs(), builder.expandToRank(weights, getShape(blocks).size()),
        /*bias=*/Value());
  }
  if (auto widening = dyn_cast<CastOp>(op);
      widening && isQuantized(widening.getInput()) && !isView(op))
    return CastOp::create(ops, op->getLoc(), widening.getType(),
                          builder.getStoredValues(widening.getInput()));
  if (auto math = dyn_cast<MathOp>(op))
    return restateLog(math, builder);
  if (auto clamp = dyn_cast<ClampOp>(op))
    return restateClamp(clamp, builder);
  if (!isa<ConvOp, MatMulOp>(op))
    return nullptr;
  if (Value sums = restateSums(op, builder))
    return sums;
  return isa<MatMulOp>(op) ? restateAsGemm(cast<MatMulOp>(op), builder)
                           : nullptr;
}

/// It changes `method`.
static FailureOr<std::string> write(func::FuncOp method) {
  for (Operation &op : llvm::make_early_inc_range(method.getOps()))
    if (Value replacement = restate(&op)) {
      op.getResult(0).replaceAllUsesWith(replacement);
      op.erase();
    }
  for (Operation &op :
       llvm::make_early_inc_range(llvm::reverse(method.front())))
    if (isOpTriviallyDead(&op))
      op.erase();
  for (KernelOp op : llvm::to_vector(method.getOps<KernelOp>()))
    if (!isa<BitcastOp, CastOp, DequantizeOp, QuantizeOp, TransposeOp>(op))
      expandToFloat(op);
  QdqGraph onnx;
  if (failed(addMethod(method, onnx)))
    return failure();
  return onnx.serialize(method.getLoc());
}

FailureOr<std::string> exportQdq(ModuleOp module) {
  func::FuncOp method = findMethodToExport(module);
  if (!method)
    return failure();
  OwningOpRef<func::FuncOp> copy = method.clone();
  return write(*copy);
}

FailureOr<std::string> exportQdq(PartitionOp partition,
                                 ArrayRef<Value> inputs) {
  OpBuilder builder(partition.getContext());
  OwningOpRef<func::FuncOp> copy = func::FuncOp::create(
      partition.getLoc(), "partition",
      builder.getFunctionType(ValueRange(inputs).getTypes(),
                              partition.getResultTypes()));
  builder.setInsertionPointToStart(copy->addEntryBlock());
  IRMapping mapping;
  mapping.map(inputs, copy->getArguments());
  for (Operation &op : *partition.getBody()) {
    for (Value operand : op.getOperands())
      if (!mapping.contains(operand))
        builder.clone(*operand.getDefiningOp(), mapping);
    if (!isa<YieldOp>(op))
      builder.clone(op, mapping);
  }
  func::ReturnOp::create(
      builder, partition.getLoc(),
      llvm::map_to_vector(
          partition.getBody()->getTerminator()->getOperands(),
          [&](Value result) { return mapping.lookup(result); }));
  return write(*copy);
}

} // namespace mlir::precast
