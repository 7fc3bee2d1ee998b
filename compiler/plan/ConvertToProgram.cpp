#include "compiler/plan/Passes.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::precast {

#define GEN_PASS_DEF_CONVERTTOPROGRAMPASS
#include "compiler/plan/Passes.h.inc"

using namespace program;

namespace {
/// Builds the method for one function. This is not a dialect conversion, since
/// where a value is stored depends on its users rather than on its op.
class MethodBuilder {
public:
  explicit MethodBuilder(func::FuncOp function)
      : function(function), builder(function) {}

  LogicalResult build() {
    if (!function.getBody().hasOneBlock() ||
        !llvm::all_of(function.getArgumentTypes(), graph::isValidTensor) ||
        !llvm::all_of(function.getResultTypes(), graph::isValidTensor))
      return function.emitError(
          "expected one block, over statically shaped tensors");
    auto method =
        MethodOp::create(builder, function.getLoc(), function.getName());
    method->setDiscardableAttrs(function->getDiscardableAttrDictionary());
    builder.createBlock(&method.getBody());

    declarePorts();
    for (Operation &op : function.front().without_terminator())
      if (failed(convert(&op)))
        return failure();
    for (auto [value, output] : copies)
      createKernel(value.getLoc(), {"copy"}, value, output);
    ReturnOp::create(builder, function.getLoc());
    return success();
  }

private:
  static BufferType getBufferType(Value tensor) {
    return BufferType::get(graph::getTensorType(tensor));
  }

  StringAttr getPortName(Attribute given, StringRef prefix, size_t index) {
    if (auto name = dyn_cast_if_present<StringAttr>(given))
      return name;
    return builder.getStringAttr(prefix + Twine(index));
  }

  void declarePorts() {
    StringRef nameKey = graph::GraphDialect::kNameAttrName;
    for (auto [index, argument] : llvm::enumerate(function.getArguments()))
      buffers[argument] = InputOp::create(
          builder, argument.getLoc(), getBufferType(argument),
          getPortName(function.getArgAttr(index, nameKey), "input", index),
          ValueRange());

    Operation *terminator = function.front().getTerminator();
    for (auto [index, value] : llvm::enumerate(terminator->getOperands())) {
      Value output = OutputOp::create(
          builder, value.getLoc(), getBufferType(value),
          getPortName(function.getResultAttr(index, nameKey), "output", index),
          ValueRange());
      Value source = value;
      while (auto reshape = source.getDefiningOp<graph::ReshapeOp>())
        source = reshape.getInput();
      // An input, a constant or another output is already somewhere else.
      bool isComputed = isa_and_nonnull<graph::KernelOp, graph::DispatchOp>(
          source.getDefiningOp());
      if (!isComputed || !destinations.try_emplace(source, output).second)
        copies.emplace_back(value, output);
    }
  }

  Value createView(Value buffer, Value tensor) {
    return builder.createOrFold<ViewOp>(tensor.getLoc(), getBufferType(tensor),
                                        buffer, 0, ValueRange());
  }

  Value createAlloc(Location loc, BufferType type) {
    return AllocOp::create(builder, loc, type, IntegerAttr(), ValueRange());
  }

  SmallVector<Value> allocateResults(Operation *op) {
    return llvm::map_to_vector(op->getResults(), [&](Value result) {
      Value output = destinations.lookup(result);
      return buffers[result] =
                 output ? createView(output, result)
                        : createAlloc(op->getLoc(), getBufferType(result));
    });
  }

  SmallVector<Value> getBuffers(ValueRange tensors) {
    return llvm::map_to_vector(
        tensors, [&](Value tensor) { return buffers.at(tensor); });
  }

  void createKernel(Location loc, const graph::KernelSpec &spec,
                    ValueRange inputTensors, ValueRange outputs) {
    KernelOp::create(builder, loc, TypeRange(), spec.name,
                     getBuffers(inputTensors), outputs, ValueRange(), spec.ints,
                     spec.floats);
  }

  void createCall(graph::DispatchOp op) {
    SmallVector<Value> outputs = allocateResults(op);
    if (std::optional<uint64_t> bytes = op.getWorkspace())
      outputs.push_back(createAlloc(
          op.getLoc(), BufferType::get(RankedTensorType::get(
                           *bytes, builder.getIntegerType(8, false)))));
    CallOp::create(builder, op.getLoc(), TypeRange(), op.getDelegate(),
                   op.getEntry(), getBuffers(op.getInputs()), outputs,
                   ValueRange());
  }

  LogicalResult convert(Operation *op) {
    if (auto constant = dyn_cast<graph::ConstantOp>(op))
      buffers[constant] = ConstantOp::create(
          builder, op->getLoc(), getBufferType(constant), constant.getValue());
    else if (auto reshape = dyn_cast<graph::ReshapeOp>(op))
      buffers[reshape] = createView(buffers.at(reshape.getInput()), reshape);
    else if (auto dispatch = dyn_cast<graph::DispatchOp>(op))
      createCall(dispatch);
    else if (auto portable = dyn_cast<graph::KernelOp>(op))
      createKernel(op->getLoc(), portable.getKernel(), op->getOperands(),
                   allocateResults(op));
    else
      return op->emitOpError("must be lowered before memory is planned");
    return success();
  }

  func::FuncOp function;
  OpBuilder builder;
  DenseMap<Value, Value> buffers;
  /// The output in which a tensor is to be computed.
  DenseMap<Value, Value> destinations;
  /// Tensors to copy to outputs at the end.
  SmallVector<std::pair<Value, Value>> copies;
};

struct ConvertToProgramPass
    : impl::ConvertToProgramPassBase<ConvertToProgramPass> {
  void runOnOperation() override {
    for (auto function :
         llvm::make_early_inc_range(getOperation().getOps<func::FuncOp>())) {
      if (failed(MethodBuilder(function).build()))
        return signalPassFailure();
      function.erase();
    }
  }
};
} // namespace

} // namespace mlir::precast
