#include "compiler/ports/Passes.h"
#include "dialects/graph/GraphOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::precast {

#define GEN_PASS_DEF_USEINTEGERPORTSPASS
#include "compiler/ports/Passes.h.inc"

using namespace graph;

static void setElementType(Value value, Type type) {
  value.setType(getTensorType(value).clone(type));
}

static bool onlyRearranges(Operation *op) {
  return isa_and_nonnull<ReshapeOp, SliceOp, TransposeOp>(op);
}

/// Fails unless all uses of `input` lead to one encoding.
static LogicalResult quantizeInput(Value input) {
  SmallVector<Value> reals = {input};
  SmallVector<QuantizeOp> conversions;
  for (size_t index = 0; index < reals.size(); ++index)
    for (Operation *user : reals[index].getUsers())
      if (auto conversion = dyn_cast<QuantizeOp>(user))
        conversions.push_back(conversion);
      else if (onlyRearranges(user))
        reals.push_back(user->getResult(0));
      else
        return failure();
  auto encodings = llvm::map_to_vector(
      conversions, [](QuantizeOp op) { return op.getType().getElementType(); });
  if (encodings.empty() || !llvm::all_equal(encodings) ||
      Encoding::get(encodings.front()).axis >= 0)
    return failure();
  for (Value real : reals)
    setElementType(real, encodings.front());
  for (QuantizeOp conversion : conversions) {
    conversion.replaceAllUsesWith(conversion.getInput());
    conversion.erase();
  }
  return success();
}

/// The quantized tensor that `real` is the values of, or null.
static Value getQuantizedForm(Value real) {
  Operation *op = real.getDefiningOp();
  if (auto conversion = dyn_cast_if_present<DequantizeOp>(op))
    return Encoding::get(conversion.getInput()).axis < 0 &&
                   !isPacked(getElementType(conversion.getInput()))
               ? conversion.getInput()
               : Value();
  Value input =
      onlyRearranges(op) ? getQuantizedForm(op->getOperand(0)) : nullptr;
  if (!input)
    return nullptr;
  Operation *copy = OpBuilder(op).clone(*op);
  copy->setOperand(0, input);
  setElementType(copy->getResult(0), getElementType(input));
  return copy->getResult(0);
}

static LogicalResult refuse(func::FuncOp method, StringRef role,
                            Attribute name) {
  return emitError(UnknownLoc::get(method.getContext()))
         << "the " << role << ' ' << name
         << " cannot be integers, as it is not quantized with one scale";
}

static LogicalResult useIntegers(func::FuncOp method, bool inputs,
                                 bool outputs) {
  StringRef key = GraphDialect::kNameAttrName;
  for (auto [index, input] : llvm::enumerate(method.getArguments()))
    if (inputs && getElementType(input).isF32() && failed(quantizeInput(input)))
      return refuse(method, "input", method.getArgAttr(index, key));
  Operation *terminator = method.front().getTerminator();
  for (auto [index, output] : llvm::enumerate(terminator->getOpOperands())) {
    if (!outputs || !getElementType(output.get()).isF32())
      continue;
    Value quantized = getQuantizedForm(output.get());
    if (!quantized)
      return refuse(method, "output", method.getResultAttr(index, key));
    output.set(quantized);
  }
  for (Operation &op :
       llvm::make_early_inc_range(llvm::reverse(method.front())))
    if (isOpTriviallyDead(&op))
      op.erase();
  method.setType(FunctionType::get(method.getContext(),
                                   method.front().getArgumentTypes(),
                                   terminator->getOperandTypes()));
  return success();
}

namespace {
struct UseIntegerPortsPass
    : impl::UseIntegerPortsPassBase<UseIntegerPortsPass> {
  using UseIntegerPortsPassBase::UseIntegerPortsPassBase;

  void runOnOperation() override {
    for (auto method : getOperation().getOps<func::FuncOp>())
      if (failed(useIntegers(method, inputs, outputs)))
        return signalPassFailure();
  }
};
} // namespace

} // namespace mlir::precast
