#include "compiler/ports/Passes.h"
#include "dialects/graph/GraphOps.h"
#include "dialects/graph/States.h"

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

static bool isState(DictionaryAttr port) {
  return port.contains(kStateAttrName) || port.contains(kNextStateAttrName);
}

/// Tries `convert` on each float port. One that it fails for stays float, which
/// is an error only if all do.
static LogicalResult convertPorts(ValueRange ports, ArrayAttr attributes,
                                  StringRef role,
                                  function_ref<LogicalResult(size_t)> convert) {
  SmallVector<size_t> left;
  bool hasConverted = false;
  for (auto [index, port] : llvm::enumerate(SmallVector<Value>(ports))) {
    if (!getElementType(port).isF32() ||
        (attributes && isState(cast<DictionaryAttr>(attributes[index]))))
      continue;
    if (succeeded(convert(index)))
      hasConverted = true;
    else
      left.push_back(index);
  }
  for (size_t index : left) {
    Location loc = UnknownLoc::get(ports[index].getContext());
    Attribute name = attributes ? cast<DictionaryAttr>(attributes[index])
                                      .get(GraphDialect::kNameAttrName)
                                : nullptr;
    (hasConverted ? emitWarning(loc) : emitError(loc))
        << "the " << role << ' ' << name
        << " cannot be integers, as it is not quantized with one scale";
    if (!hasConverted)
      return failure();
  }
  return success();
}

static LogicalResult useIntegers(func::FuncOp method, bool inputs,
                                 bool outputs) {
  Operation *terminator = method.front().getTerminator();
  auto convertInput = [&](size_t index) {
    return quantizeInput(method.getArgument(index));
  };
  auto convertOutput = [&](size_t index) {
    Value quantized = getQuantizedForm(terminator->getOperand(index));
    if (quantized)
      terminator->setOperand(index, quantized);
    return success(quantized != nullptr);
  };
  if ((inputs &&
       failed(convertPorts(method.getArguments(), method.getAllArgAttrs(),
                           "input", convertInput))) ||
      (outputs && failed(convertPorts(terminator->getOperands(),
                                      method.getAllResultAttrs(), "output",
                                      convertOutput))))
    return failure();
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
