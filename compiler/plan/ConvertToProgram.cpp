#include "compiler/plan/Passes.h"
#include "compiler/plan/ScalarPorts.h"
#include "dialects/graph/Reports.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::precast {

#define GEN_PASS_DEF_CONVERTTOPROGRAMPASS
#include "compiler/plan/Passes.h.inc"

using namespace program;

static constexpr StringLiteral kNameKey = graph::GraphDialect::kNameAttrName;
static constexpr StringLiteral kScalarKey =
    graph::GraphDialect::kScalarAttrName;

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
    if (failed(verifyScalarPorts(function)))
      return failure();
    auto method =
        MethodOp::create(builder, function.getLoc(), function.getName());
    method->setDiscardableAttrs(function->getDiscardableAttrDictionary());
    builder.createBlock(&method.getBody());

    declareInputs();
    SmallVector<Value> outputs = declareOutputs();
    if (failed(convertBlock(function.front(), outputs)))
      return failure();
    for (auto [index, output] : llvm::enumerate(outputs))
      if (function.getResultAttr(index, kScalarKey))
        buildScalarOutput(builder, output, getOutputName(index), index);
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

  StringAttr getOutputName(size_t index) {
    return getPortName(function.getResultAttr(index, kNameKey), "output",
                       index);
  }

  void declareInputs() {
    for (auto [index, argument] : llvm::enumerate(function.getArguments())) {
      Location loc = argument.getLoc();
      BufferType type = getBufferType(argument);
      StringAttr name =
          getPortName(function.getArgAttr(index, kNameKey), "input", index);
      if (Attribute scalar = function.getArgAttr(index, kScalarKey)) {
        if (!argument.use_empty())
          buffers[argument] = createAlloc(loc, type);
        buildScalarInput(builder, argument, name, scalar,
                         buffers.lookup(argument));
      } else {
        buffers[argument] =
            InputOp::create(builder, loc, type, name,
                            function.getArgAttrOfType<StringAttr>(
                                index, graph::kPixelFormatAttrName),
                            ValueRange());
      }
    }
  }

  /// A scalar waits in the arena until the method ends.
  SmallVector<Value> declareOutputs() {
    SmallVector<Value> outputs;
    Operation *terminator = function.front().getTerminator();
    for (auto [index, value] : llvm::enumerate(terminator->getOperands()))
      outputs.push_back(
          function.getResultAttr(index, kScalarKey)
              ? createAlloc(value.getLoc(), getBufferType(value))
              : OutputOp::create(builder, value.getLoc(), getBufferType(value),
                                 getOutputName(index), ValueRange()));
    return outputs;
  }

  /// Has `value` computed directly in `buffer`. That fails if it is already
  /// somewhere else: an argument, a constant, another result, or from above.
  bool setDestination(Value value, Value buffer, Block &block) {
    while (graph::isView(value.getDefiningOp()))
      value = value.getDefiningOp()->getOperand(0);
    Operation *source = value.getDefiningOp();
    return source && source->getBlock() == &block &&
           !isa<graph::ConstantOp>(source) &&
           destinations.try_emplace(value, buffer).second;
  }

  /// Leaves what `block` gives in `results`, which it must not read.
  LogicalResult convertBlock(Block &block, ValueRange results) {
    SmallVector<std::pair<Value, Value>> copies;
    for (auto [value, buffer] :
         llvm::zip(block.getTerminator()->getOperands(), results))
      if (!setDestination(value, buffer, block))
        copies.emplace_back(value, buffer);
    for (Operation &op : block.without_terminator())
      if (failed(convert(&op)))
        return failure();
    for (auto [value, buffer] : copies)
      createCopy(value.getLoc(), buffers.at(value), buffer);
    return success();
  }

  Value createView(Value buffer, Value tensor) {
    return buffers[tensor] = builder.createOrFold<ViewOp>(
               tensor.getLoc(), getBufferType(tensor), buffer, 0, ValueRange());
  }

  Value createAlloc(Location loc, BufferType type) {
    return AllocOp::create(builder, loc, type, IntegerAttr(), ValueRange());
  }

  SmallVector<Value> allocateResults(Operation *op) {
    return llvm::map_to_vector(op->getResults(), [&](Value result) {
      if (Value destination = destinations.lookup(result))
        return createView(destination, result);
      return buffers[result] = createAlloc(op->getLoc(), getBufferType(result));
    });
  }

  SmallVector<Value> getBuffers(ValueRange tensors) {
    return llvm::map_to_vector(
        tensors, [&](Value tensor) { return buffers.at(tensor); });
  }

  void createKernel(graph::KernelOp op) {
    SmallVector<int32_t> reusable;
    if (op->hasTrait<graph::Pointwise>())
      for (auto [index, input] : llvm::enumerate(op->getOperands()))
        if (input.getType() == op->getResult(0).getType())
          reusable.push_back(index);
    graph::KernelSpec spec = op.getKernel();
    KernelOp::create(builder, op.getLoc(), TypeRange(), spec.name,
                     getBuffers(op->getOperands()), allocateResults(op),
                     ValueRange(), spec.ints, spec.floats, reusable);
  }

  void createCopy(Location loc, Value source, Value target) {
    KernelOp::create(builder, loc, TypeRange(), "copy", source, target,
                     ValueRange(), ArrayRef<int64_t>(), ArrayRef<float>());
  }

  void createCall(graph::DispatchOp op) {
    SmallVector<Value> outputs = allocateResults(op);
    if (std::optional<uint64_t> bytes = op.getWorkspace())
      outputs.push_back(createAlloc(
          op.getLoc(), BufferType::get(RankedTensorType::get(
                           *bytes, builder.getIntegerType(8, false)))));
    CallOp::create(builder, op.getLoc(), TypeRange(), op.getDelegate(),
                   op.getEntry(), getBuffers(op.getInputs()), outputs,
                   ValueRange(),
                   op.getReusable().value_or(ArrayRef<int32_t>()));
  }

  /// Ends the current block with a jump to `target`, and goes on in `next`.
  void jump(Location loc, Block *target, Block *next, ValueRange values = {}) {
    JumpOp::create(builder, loc, values, target);
    builder.setInsertionPointToEnd(next);
  }

  Value readScalar(Location loc, Value buffer) {
    return KernelOp::create(builder, loc, builder.getI64Type(), "read_scalar",
                            buffer, ValueRange(), ValueRange(),
                            ArrayRef<int64_t>(), ArrayRef<float>())
        .getResult(0);
  }

  /// Ends the current block, and goes on in `ifTrue`.
  void branch(Location loc, Value flag, Block *ifTrue, Block *ifFalse) {
    BranchOp::create(builder, loc, flag, ValueRange(), ValueRange(), ifTrue,
                     ifFalse);
    builder.setInsertionPointToEnd(ifTrue);
  }

  /// New blocks that follow the current one.
  std::array<Block *, 3> addBlocks() {
    OpBuilder::InsertionGuard guard(builder);
    Block *current = builder.getInsertionBlock();
    auto add = [&, end = std::next(current->getIterator())] {
      return builder.createBlock(current->getParent(), end);
    };
    return {add(), add(), add()};
  }

  /// Runs the first region of `op` unless `flag` is zero, and else the second.
  LogicalResult convertChoice(Operation *op, Value flag) {
    SmallVector<Value> results = allocateResults(op);
    auto [thenBlock, elseBlock, done] = addBlocks();
    branch(op->getLoc(), flag, thenBlock, elseBlock);
    if (failed(convertBlock(op->getRegion(0).front(), results)))
      return failure();
    jump(op->getLoc(), done, elseBlock);
    if (failed(convertBlock(op->getRegion(1).front(), results)))
      return failure();
    jump(op->getLoc(), done, done);
    return success();
  }

  /// Whether the session has every delegate that `region` calls.
  Value checkAvailable(Region &region) {
    llvm::SetVector<StringRef> delegates;
    region.walk(
        [&](graph::DispatchOp op) { delegates.insert(op.getDelegate()); });
    Location loc = builder.getUnknownLoc();
    Type i64 = builder.getI64Type();
    Value all;
    for (StringRef delegate : delegates) {
      Value one = IsAvailableOp::create(builder, loc, i64, delegate);
      all = all ? ComputeOp::create(builder, loc, i64, Operator::Min, all, one)
                : one;
    }
    return all ? all : ScalarOp::create(builder, loc, i64, 1);
  }

  void startCarrying(ValueRange initial, ValueRange arguments,
                     ValueRange carried) {
    for (auto [value, argument, buffer] :
         llvm::zip(initial, arguments, carried)) {
      createCopy(argument.getLoc(), buffers.at(value), buffer);
      buffers[argument] = buffer;
    }
  }

  /// A step reads the old values until its end, so the new ones wait.
  /// `beforeEnd` is the last to see the old.
  LogicalResult convertStep(
      Block &body, ValueRange carried, function_ref<void()> beforeEnd = [] {}) {
    Location loc = body.getParentOp()->getLoc();
    auto next = llvm::map_to_vector(carried, [&](Value buffer) {
      return createAlloc(loc, cast<BufferType>(buffer.getType()));
    });
    if (failed(convertBlock(body, next)))
      return failure();
    beforeEnd();
    for (auto [source, target] : llvm::zip(next, carried))
      createCopy(loc, source, target);
    return success();
  }

  LogicalResult convertWhile(graph::WhileOp op) {
    Location loc = op.getLoc();
    SmallVector<Value> carried = allocateResults(op);
    startCarrying(op.getInitial(), op.getBody()->getArguments(), carried);
    auto [test, step, done] = addBlocks();
    jump(loc, test, test);
    branch(loc, readScalar(loc, carried.front()), step, done);
    if (failed(convertStep(*op.getBody(), carried)))
      return failure();
    jump(loc, test, done);
    return success();
  }

  LogicalResult convertRepeat(graph::RepeatOp op) {
    Location loc = op.getLoc();
    Block &body = *op.getBody();
    SmallVector<Value> results = allocateResults(op);
    ValueRange carried = ValueRange(results).take_front(op.getInitial().size());
    startCarrying(op.getInitial(), body.getArguments().drop_front(), carried);
    auto scalar = [&](int64_t value) -> Value {
      return ScalarOp::create(builder, loc, builder.getI64Type(), value);
    };
    auto compute = [&](Operator kind, Value lhs, int64_t rhs) -> Value {
      return ComputeOp::create(builder, loc, lhs.getType(), kind, lhs,
                               scalar(rhs));
    };
    auto [test, step, done] = addBlocks();
    Value index = test->addArgument(builder.getI64Type(), loc);
    jump(loc, test, test, scalar(0));
    branch(loc, compute(Operator::Less, index, op.getCount()), step, done);

    auto callWithIndex = [&](StringRef kernel, ValueRange inputs,
                             Value output) {
      KernelOp::create(builder, loc, TypeRange(), kernel, inputs, output, index,
                       ArrayRef<int64_t>(), ArrayRef<float>());
    };
    Value number = body.getArgument(0);
    buffers[number] = createAlloc(loc, getBufferType(number));
    callWithIndex("fill_scalar", {}, buffers.at(number));
    if (failed(convertStep(body, carried, [&] {
          for (auto [row, stack] : llvm::drop_begin(
                   llvm::zip(body.getTerminator()->getOperands(), results),
                   carried.size()))
            callWithIndex("store_row", buffers.at(row), stack);
        })))
      return failure();
    jump(loc, test, done, compute(Operator::Add, index, 1));
    return success();
  }

  LogicalResult convert(Operation *op) {
    if (auto choice = dyn_cast<graph::IfOp>(op))
      return convertChoice(
          op, readScalar(op->getLoc(), buffers.at(choice.getCondition())));
    if (auto both = dyn_cast<graph::AlternativesOp>(op))
      return convertChoice(op, checkAvailable(both.getPreferred()));
    if (auto loop = dyn_cast<graph::RepeatOp>(op))
      return convertRepeat(loop);
    if (auto loop = dyn_cast<graph::WhileOp>(op))
      return convertWhile(loop);
    if (auto constant = dyn_cast<graph::ConstantOp>(op))
      buffers[constant] = ConstantOp::create(
          builder, op->getLoc(), getBufferType(constant), constant.getValue());
    else if (graph::isView(op))
      createView(buffers.at(op->getOperand(0)), op->getResult(0));
    else if (auto dispatch = dyn_cast<graph::DispatchOp>(op))
      createCall(dispatch);
    else if (auto portable = dyn_cast<graph::KernelOp>(op))
      createKernel(portable);
    else
      return op->emitOpError("must be lowered before memory is planned");
    return success();
  }

  func::FuncOp function;
  OpBuilder builder;
  DenseMap<Value, Value> buffers;
  /// The buffer in which a tensor is to be computed.
  DenseMap<Value, Value> destinations;
};

} // namespace

static bool hasAlternative(Operation *op) {
  for (Region *region = op->getParentRegion(); region;
       region = region->getParentRegion())
    if (isa<graph::AlternativesOp>(region->getParentOp()) &&
        region->getRegionNumber() == 0)
      return true;
  return false;
}

/// A session can do without a delegate if each call of it has an alternative.
static void markOptionalDelegates(ModuleOp module) {
  llvm::StringMap<bool> isOptional;
  module.walk([&](graph::DispatchOp op) {
    isOptional.try_emplace(op.getDelegate(), true).first->second &=
        hasAlternative(op);
  });
  for (DelegateOp delegate : module.getOps<DelegateOp>())
    if (isOptional.lookup(delegate.getSymName()))
      delegate.setIsOptional(true);
}

namespace {
struct ConvertToProgramPass
    : impl::ConvertToProgramPassBase<ConvertToProgramPass> {
  void runOnOperation() override {
    markOptionalDelegates(getOperation());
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
