#include "compiler/plan/StateMemory.h"

#include "dialects/graph/Constants.h"
#include "dialects/graph/Methods.h"

namespace mlir::precast {

using namespace program;
using graph::StateUse;

/// What `StateMemory::Memory` keeps of a state's first values.
static FailureOr<TypedAttr> condense(TypedAttr initial, Location loc) {
  if (!initial)
    return initial;
  FailureOr<graph::ConstantData> data = graph::evaluate(initial, loc);
  if (failed(data))
    return failure();
  ArrayRef<char> bytes = data->getBytes();
  if (llvm::all_of(bytes, [](char byte) { return byte == 0; }))
    return TypedAttr();
  auto type = cast<RankedTensorType>(initial.getType());
  size_t width = graph::getElementBytes(type.getElementType());
  if (graph::isPacked(type.getElementType()) ||
      bytes.drop_front(width) != bytes.drop_back(width))
    return initial;
  return graph::copyToAttr(type.clone(graph::Shape(type.getRank(), 1)),
                           bytes.take_front(width));
}

FailureOr<StateMemory> StateMemory::declare(ModuleOp module) {
  if (failed(graph::verifyStates(module)))
    return failure();
  DenseSet<StringAttr> methods;
  for (const graph::MethodVariants &method : graph::getMethods(module))
    methods.insert(method.name);

  StateMemory result;
  SymbolTable symbols(module);
  OpBuilder builder(module.getContext());
  Location loc = builder.getUnknownLoc();
  Block::iterator top = module.getBody()->begin();
  for (const auto &[name, uses] : graph::getStates(module)) {
    FailureOr<TypedAttr> initial = condense(uses.front().getInitial(), loc);
    if (failed(initial))
      return failure();
    BufferType type = BodyBuilder::getBufferType(uses.front().before);
    if (*initial)
      type = BufferType::get(RankedTensorType::get(
          type.getByteSize() + 1, builder.getIntegerType(8, false)));
    auto op = StateOp::create(
        builder, loc,
        methods.contains(name) ? name.str() + ".state" : name.str(), type,
        /*source_name=*/nullptr);
    if (symbols.insert(op, top) != name)
      op.setSourceNameAttr(name);
    result.memories[name] = {op, *initial};
  }
  return result;
}

void StateMemory::start(const Memory &memory, Value buffer, BodyBuilder &body) {
  OpBuilder &builder = body.getOpBuilder();
  Location loc = builder.getUnknownLoc();
  auto type = cast<BufferType>(buffer.getType());
  Value flag = GetStateOp::create(
      builder, loc,
      BufferType::get(RankedTensorType::get({}, builder.getI1Type())),
      StateOp(memory.op).getSymName(), type.getByteSize(), ValueRange());
  auto [fill, ready] = body.addBlocks<2>();
  body.branch(loc, body.readScalar(loc, flag), ready, fill);
  builder.setInsertionPointToEnd(fill);

  auto given = BufferType::get(type.getTensor().clone(
      cast<ShapedType>(memory.initial.getType()).getShape()));
  Value values = ConstantOp::create(builder, loc, given, memory.initial);
  body.createCall(loc, given == type ? "copy" : "broadcast", values, buffer);
  body.createCall(loc, "fill_scalar", {}, flag, body.createScalar(loc, 1));
  body.jump(loc, ready, ready);
}

void StateMemory::enter(func::FuncOp function, BodyBuilder &body) const {
  for (const StateUse &use : graph::getStateUses(function)) {
    Memory memory = memories.at(use.name);
    Value buffer = GetStateOp::create(body.getOpBuilder(), use.before.getLoc(),
                                      BodyBuilder::getBufferType(use.before),
                                      memory.op.getSymName(), 0, ValueRange());
    body.setBuffer(use.before, buffer);
    if (memory.initial)
      start(memory, buffer, body);
  }
}

/// Whether `result` may be computed in the memory of `tensor`.
static bool mayOverwrite(OpResult result, Value tensor) {
  Operation *writer = result.getOwner();
  return llvm::all_of(tensor.getUses(), [&](OpOperand &use) {
    Operation *user = use.getOwner();
    if (graph::isView(user))
      return mayOverwrite(result, user->getResult(0));
    if (user == writer)
      return result.getResultNumber() == 0 &&
             llvm::is_contained(getReusableInputs(writer),
                                int32_t(use.getOperandNumber()));
    return writer->getBlock()->findAncestorOpInBlock(*user)->isBeforeInBlock(
        writer);
  });
}

/// An input of the op that gives `result`, which that op may overwrite with it.
static Value findOverwritten(OpResult result) {
  Operation *op = result.getOwner();
  for (int32_t index : getReusableInputs(op))
    if (Value input = lookThroughViews(op->getOperand(index));
        graph::getByteSize(graph::getTensorType(input)) ==
            graph::getByteSize(graph::getTensorType(result)) &&
        mayOverwrite(result, input))
      return input;
  return nullptr;
}

void StateMemory::updateInPlace(func::FuncOp function, BodyBuilder &body) {
  for (const StateUse &use : graph::getStateUses(function)) {
    // It may be updated in several steps, which then all stay in place.
    Value value = use.after ? lookThroughViews(use.after->get()) : nullptr;
    while (auto result = dyn_cast_if_present<OpResult>(value)) {
      if (!mayOverwrite(result, use.before) ||
          !body.setDestination(result, body.getBuffer(use.before),
                               function.front()))
        break;
      value = findOverwritten(result);
    }
  }
}

void StateMemory::leave(func::FuncOp function, BodyBuilder &body) {
  SmallVector<std::tuple<Location, Value, Value>> copies;
  for (const StateUse &use : graph::getStateUses(function)) {
    if (!use.after)
      continue;
    Value next = use.after->get();
    Value source = body.getBuffer(next), target = body.getBuffer(use.before);
    if (getOwner(source) == target)
      continue;
    // The old value of another state, which its own copy may replace first.
    if (auto argument = dyn_cast<BlockArgument>(lookThroughViews(next));
        argument && graph::isStateArgument(function, argument.getArgNumber())) {
      Value spare =
          body.createAlloc(next.getLoc(), BodyBuilder::getBufferType(next));
      body.createCopy(next.getLoc(), std::exchange(source, spare), spare);
    }
    copies.emplace_back(next.getLoc(), source, target);
  }
  for (auto [loc, source, target] : copies)
    body.createCopy(loc, source, target);
}

} // namespace mlir::precast
