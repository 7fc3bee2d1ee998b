#include "compiler/quantize/EncodingPlan.h"
#include "compiler/quantize/Passes.h"
#include "dialects/graph/Builder.h"
#include "dialects/graph/Constants.h"

namespace mlir::precast {

#define GEN_PASS_DEF_APPLYENCODINGSPASS
#include "compiler/quantize/Passes.h.inc"

using namespace graph;

namespace {
/// Retypes ops in place. Their float results live on as `dequantize` ops, most
/// of which end up unused.
class Quantizer {
public:
  explicit Quantizer(const EncodingPlan &plan) : plan(plan) {}

  LogicalResult quantize(Operation *op) {
    OpBuilder opBuilder(op);
    graph::Builder builder(opBuilder, op->getLoc());
    Value result = op->getResult(0);
    Type encoding = plan.getEncoding(result);

    for (OpOperand &operand : op->getOpOperands().take_front(
             hasWeights(op) ? 1 : op->getNumOperands())) {
      if (!getElementType(operand.get()).isF32())
        continue;
      Value input = getQuantized(builder, operand.get());
      // These only move stored values.
      if (isa<ConcatOp, PadOp>(op))
        input = builder.convert<QuantizeOp>(input, encoding);
      operand.set(input);
    }
    if (hasWeights(op) && failed(quantizeWeights(builder, op)))
      return failure();

    opBuilder.setInsertionPointAfter(op);
    auto real =
        DequantizeOp::create(opBuilder, op->getLoc(), result.getType(), result);
    result.replaceAllUsesExcept(real, real);
    result.setType(getTensorType(result).clone(encoding));
    quantized[real] = result;
    return success();
  }

private:
  Value getQuantized(graph::Builder &builder, Value real) {
    Value &result = quantized[real];
    if (!result)
      result = builder.convert<QuantizeOp>(real, plan.getEncoding(real));
    return result;
  }

  static LogicalResult quantizeWeights(graph::Builder &builder, Operation *op) {
    bool hasBias = op->getNumOperands() > 2;
    FailureOr<ConstantData> weights = evaluate(op->getOperand(1));
    FailureOr<ConstantData> bias =
        hasBias ? evaluate(op->getOperand(2)) : ConstantData();
    if (failed(weights) || failed(bias))
      return failure();
    LinearEncodings encodings = chooseLinearEncodings(
        op->getContext(), Encoding::get(op->getOperand(0)).getScale(),
        weights->getValues<float>(), getShape(op->getOperand(1)),
        bias->getValues<float>());
    op->setOperand(
        1, builder.convert<QuantizeOp>(op->getOperand(1), encodings.weights));
    if (hasBias)
      op->setOperand(
          2, builder.convert<QuantizeOp>(op->getOperand(2), encodings.bias));
    return success();
  }

  const EncodingPlan &plan;
  /// The quantized form of each float value that has one.
  DenseMap<Value, Value> quantized;
};

struct ApplyEncodingsPass : impl::ApplyEncodingsPassBase<ApplyEncodingsPass> {
  void runOnOperation() override {
    auto backends = createBackends(getOperation());
    if (failed(backends))
      return signalPassFailure();
    for (auto method : getOperation().getOps<func::FuncOp>()) {
      EncodingPlan plan(method, *backends);
      Quantizer quantizer(plan);
      for (Operation *op : plan.getQuantizedOps())
        if (failed(quantizer.quantize(op)))
          return signalPassFailure();
    }
  }
};
} // namespace

} // namespace mlir::precast
