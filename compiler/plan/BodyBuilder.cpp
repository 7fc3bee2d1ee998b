#include "compiler/plan/BodyBuilder.h"

#include "llvm/Support/SaveAndRestore.h"

namespace mlir::precast {

using namespace program;

SmallVector<int32_t> getReusableInputs(Operation *op) {
  if (auto dispatch = dyn_cast<graph::DispatchOp>(op))
    return llvm::to_vector(
        dispatch.getReusable().value_or(ArrayRef<int32_t>()));
  if (isa<graph::ScatterElementsOp>(op))
    return {0};
  SmallVector<int32_t> reusable;
  if (op->hasTrait<graph::Pointwise>())
    for (auto [index, input] : llvm::enumerate(op->getOperands()))
      if (input.getType() == op->getResult(0).getType())
        reusable.push_back(index);
  return reusable;
}

Value lookThroughViews(Value tensor) {
  while (graph::isView(tensor.getDefiningOp()))
    tensor = tensor.getDefiningOp()->getOperand(0);
  return tensor;
}

BufferType BodyBuilder::getBufferType(Value tensor) {
  graph::Shape shape(graph::getShape(tensor)), bounds;
  for (auto [bound, extent] : llvm::zip(shape, graph::getExtents(tensor)))
    if (extent.varies())
      bounds.push_back(std::exchange(bound, ShapedType::kDynamic));
  return BufferType::get(
      tensor.getContext(),
      RankedTensorType::get(shape, graph::getElementType(tensor)), bounds);
}

bool BodyBuilder::setDestination(Value value, Value buffer, Block &block) {
  value = lookThroughViews(value);
  Operation *source = value.getDefiningOp();
  return source && source->getBlock() == &block &&
         !isa<graph::ConstantOp>(source) &&
         getBufferType(value).getByteSize() <=
             cast<BufferType>(buffer.getType()).getByteSize() &&
         destinations.try_emplace(value, buffer).second;
}

LogicalResult BodyBuilder::convertBlock(Block &block, ValueRange results) {
  SmallVector<std::pair<Value, Value>> copies;
  for (auto [value, buffer] :
       llvm::zip(block.getTerminator()->getOperands(), results))
    if (buffer && !setDestination(value, buffer, block))
      copies.emplace_back(value, buffer);
  for (Operation &op : block.without_terminator())
    if (failed(convert(&op)))
      return failure();
  for (auto [value, buffer] : copies)
    createCopy(value.getLoc(), buffers.at(value), createView(buffer, value));
  return success();
}

Value BodyBuilder::createView(Value buffer, Value tensor) {
  return builder.createOrFold<ViewOp>(
      tensor.getLoc(), getBufferType(tensor), buffer, 0,
      registers.getVarying(graph::getExtents(tensor)));
}

Value BodyBuilder::createAlloc(Location loc, Value tensor) {
  return AllocOp::create(builder, loc, getBufferType(tensor), IntegerAttr(),
                         registers.getVarying(graph::getExtents(tensor)));
}

Value BodyBuilder::createAlloc(Location loc, BufferType type) {
  return AllocOp::create(builder, loc, type, IntegerAttr(), ValueRange());
}

void BodyBuilder::createCopy(Location loc, Value source, Value target) {
  createCall(loc, "copy", source, target);
}

void BodyBuilder::createCall(Location loc, StringRef kernel, ValueRange inputs,
                             Value output, ValueRange scalars) {
  KernelOp::create(builder, loc, TypeRange(), kernel, inputs, output, scalars,
                   ArrayRef<int64_t>(), ArrayRef<float>());
}

Value BodyBuilder::createScalar(Location loc, int64_t value) {
  return ScalarOp::create(builder, loc, builder.getI64Type(), value);
}

Value BodyBuilder::readScalar(Location loc, Value buffer) {
  return KernelOp::create(builder, loc, builder.getI64Type(), "read_scalar",
                          buffer, ValueRange(), ValueRange(),
                          ArrayRef<int64_t>(), ArrayRef<float>())
      .getResult(0);
}

Block *BodyBuilder::addBlock() {
  OpBuilder::InsertionGuard guard(builder);
  Block *current = builder.getInsertionBlock();
  return builder.createBlock(current->getParent(),
                             std::next(current->getIterator()));
}

void BodyBuilder::jump(Location loc, Block *target, Block *next,
                       ValueRange values) {
  JumpOp::create(builder, loc, values, target);
  builder.setInsertionPointToEnd(next);
}

void BodyBuilder::branch(Location loc, Value flag, Block *ifTrue,
                         Block *ifFalse) {
  BranchOp::create(builder, loc, flag, ValueRange(), ValueRange(), ifTrue,
                   ifFalse);
  builder.setInsertionPointToEnd(ifTrue);
}

SmallVector<Value> BodyBuilder::allocateResults(Operation *op) {
  return llvm::map_to_vector(op->getResults(), [&](Value result) {
    Value destination = destinations.lookup(result);
    return buffers[result] = destination ? createView(destination, result)
                                         : createAlloc(op->getLoc(), result);
  });
}

SmallVector<Value> BodyBuilder::getBuffers(ValueRange tensors) {
  return llvm::map_to_vector(tensors,
                             [&](Value tensor) { return buffers.at(tensor); });
}

void BodyBuilder::convertKernel(graph::KernelOp op) {
  graph::KernelSpec spec = op.getKernel();
  KernelOp::create(builder, op.getLoc(), TypeRange(), spec.name,
                   getBuffers(op->getOperands()), allocateResults(op),
                   ValueRange(), spec.ints, spec.floats, getReusableInputs(op));
}

void BodyBuilder::convertDispatch(graph::DispatchOp op) {
  SmallVector<Value> outputs = allocateResults(op);
  if (std::optional<uint64_t> bytes = op.getWorkspace())
    outputs.push_back(createAlloc(
        op.getLoc(), BufferType::get(RankedTensorType::get(
                         *bytes, builder.getIntegerType(8, false)))));
  SmallVector<Value> scalars;
  if (graph::ExtentsAttr extents = op.getScalarsAttr())
    for (const graph::Extent &extent : extents.getValues())
      scalars.push_back(registers.get(extent));
  CallOp::create(builder, op.getLoc(), TypeRange(), op.getDelegate(),
                 op.getEntry(), getBuffers(op.getInputs()), outputs, scalars,
                 getReusableInputs(op));
}

void BodyBuilder::convertSizes(graph::SizesOp op) {
  Value whole = allocateResults(op).front();
  auto type = BufferType::get(op.getType().clone(graph::Shape()));
  for (auto [index, extent] : llvm::enumerate(op.getElements().getValues())) {
    Value element = builder.createOrFold<ViewOp>(
        op.getLoc(), type, whole, index * type.getByteSize(), ValueRange());
    createCall(op.getLoc(), "fill_scalar", {}, element, registers.get(extent));
  }
}

void BodyBuilder::convertBind(graph::BindOp op) {
  graph::Extent symbol = op.getSymbol();
  std::string message =
      symbol.str() +
      (registers.knows(symbol)
           ? " differs from what the inputs make it"
           : " is outside its bounds of " + std::to_string(symbol.getMin()) +
                 " to " + std::to_string(symbol.getMax()) +
                 ", as when a cache is full; --dim sets them");
  Value value = readScalar(op.getLoc(), buffers.at(op.getValue()));
  CheckOp::create(builder, op.getLoc(), registers.match(symbol, value),
                  message);
}

void BodyBuilder::convertRequire(graph::RequireOp op) {
  const graph::Extents &extents = op.getExtents().getValues();
  for (const graph::Extent &other : llvm::drop_begin(extents, !extents.empty()))
    CheckOp::create(builder, op.getLoc(),
                    registers.match(extents.front(), registers.get(other)),
                    op.getMessage());
}

LogicalResult BodyBuilder::checkSymbols(Operation *op) {
  for (const graph::Extent &symbol : graph::getUsedSymbols(op))
    if (!registers.knows(symbol))
      return emitError(op->getLoc())
             << "this needs " << symbol.str()
             << ", which neither an input nor an earlier op gives; a size that "
                "a branch or a loop finds cannot leave it";
  return success();
}

/// Runs the first region of `op` unless `flag` is zero, and else the second.
LogicalResult BodyBuilder::convertChoice(Operation *op, Value flag) {
  SmallVector<Value> results = allocateResults(op);
  auto [thenBlock, elseBlock, done] = addBlocks<3>();
  branch(op->getLoc(), flag, thenBlock, elseBlock);
  for (auto [region, next] :
       llvm::zip(op->getRegions(), std::array{elseBlock, done})) {
    llvm::SaveAndRestore outside(registers);
    if (failed(convertBlock(region.front(), results)))
      return failure();
    jump(op->getLoc(), done, next);
  }
  return success();
}

/// Whether the session has every delegate that `region` calls.
Value BodyBuilder::checkAvailable(Region &region) {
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
  return all ? all : createScalar(loc, 1);
}

void BodyBuilder::startCarrying(ValueRange initial, ValueRange arguments,
                                ValueRange carried) {
  for (auto [value, argument, buffer] :
       llvm::zip(initial, arguments, carried)) {
    createCopy(argument.getLoc(), buffers.at(value), buffer);
    buffers[argument] = buffer;
  }
}

/// A step reads the old values until its end, so the new ones wait.
/// `beforeEnd` is the last to see the old.
LogicalResult BodyBuilder::convertStep(Block &body, ValueRange carried,
                                       function_ref<void()> beforeEnd) {
  Location loc = body.getParentOp()->getLoc();
  auto next = llvm::map_to_vector(
      body.getTerminator()->getOperands().take_front(carried.size()),
      [&](Value tensor) { return createAlloc(loc, tensor); });
  if (failed(convertBlock(body, next)))
    return failure();
  beforeEnd();
  for (auto [source, target] : llvm::zip(next, carried))
    createCopy(loc, source, target);
  return success();
}

LogicalResult BodyBuilder::convertWhile(graph::WhileOp op) {
  Location loc = op.getLoc();
  SmallVector<Value> carried = allocateResults(op);
  llvm::SaveAndRestore outside(registers);
  startCarrying(op.getInitial(), op.getBody()->getArguments(), carried);
  auto [test, step, done] = addBlocks<3>();
  jump(loc, test, test);
  branch(loc, readScalar(loc, carried.front()), step, done);
  if (failed(convertStep(*op.getBody(), carried, [] {})))
    return failure();
  jump(loc, test, done);
  return success();
}

LogicalResult BodyBuilder::convertRepeat(graph::RepeatOp op) {
  Location loc = op.getLoc();
  Block &body = *op.getBody();
  SmallVector<Value> results = allocateResults(op);
  llvm::SaveAndRestore outside(registers);
  ValueRange carried = ValueRange(results).take_front(op.getInitial().size());
  startCarrying(op.getInitial(), body.getArguments().drop_front(), carried);
  Value count =
      registers.get(results.size() > carried.size()
                        ? graph::getExtents(op.getResults().back()).front()
                        : op.getCount());
  auto [test, step, done] = addBlocks<3>();
  Value index = test->addArgument(builder.getI64Type(), loc);
  jump(loc, test, test, createScalar(loc, 0));
  branch(loc, registers.compute(Operator::Less, index, count), step, done);

  Value number = body.getArgument(0);
  buffers[number] = createAlloc(loc, getBufferType(number));
  createCall(loc, "fill_scalar", {}, buffers.at(number), index);
  if (failed(convertStep(body, carried, [&] {
        for (auto [row, stack] : llvm::drop_begin(
                 llvm::zip(body.getTerminator()->getOperands(), results),
                 carried.size()))
          createCall(loc, "store_row", buffers.at(row), stack, index);
      })))
    return failure();
  jump(loc, test, done,
       registers.compute(Operator::Add, index, registers.get(1)));
  return success();
}

LogicalResult BodyBuilder::convert(Operation *op) {
  if (failed(checkSymbols(op)))
    return failure();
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
    setBuffer(constant,
              ConstantOp::create(builder, op->getLoc(), getBufferType(constant),
                                 constant.getValue()));
  else if (graph::isView(op))
    setBuffer(op->getResult(0),
              createView(buffers.at(op->getOperand(0)), op->getResult(0)));
  else if (auto sizes = dyn_cast<graph::SizesOp>(op))
    convertSizes(sizes);
  else if (auto bind = dyn_cast<graph::BindOp>(op))
    convertBind(bind);
  else if (auto requirement = dyn_cast<graph::RequireOp>(op))
    convertRequire(requirement);
  else if (auto dispatch = dyn_cast<graph::DispatchOp>(op))
    convertDispatch(dispatch);
  else if (auto portable = dyn_cast<graph::KernelOp>(op))
    convertKernel(portable);
  else
    return op->emitOpError("must be lowered before memory is planned");
  return success();
}

} // namespace mlir::precast
