#include "dialects/graph/Builder.h"

#include "dialects/graph/Agreement.h"
#include "dialects/graph/Constants.h"
#include "dialects/graph/SizeFolding.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/ADT/StringSet.h"

namespace mlir::precast::graph {

RankedTensorType Builder::withShape(Value input, const Extents &shape) {
  if (!input)
    return nullptr;
  if (isValidShape(getBounds(shape)))
    return getTensorType(shape, getElementType(input));
  emitError(loc) << "the shape " << formatShape(shape)
                 << " is negative or too large: a tensor has at most "
                 << runtime::kMaxRank << " axes and " << kMaxElements
                 << " elements";
  return nullptr;
}

LogicalResult Builder::require(const Extent &lhs, const Extent &rhs,
                               const Twine &message) {
  Extent difference = lhs - rhs;
  if (difference.getMin() > 0 || difference.getMax() < 0)
    return emitError(loc, message);
  if (difference != 0)
    RequireOp::create(builder, loc,
                      builder.getAttr<ExtentsAttr>(Extents{lhs, rhs}),
                      message.str());
  return success();
}

Value Builder::conform(Value input, size_t axis, const Extent &extent) {
  if (!input)
    return nullptr;
  Extents shape = getExtents(input);
  if (shape[axis] == extent)
    return input;
  if (failed(require(shape[axis], extent,
                     "axis " + Twine(axis) + " of " + formatShape(shape) +
                         " must be as long as " + extent.str())))
    return nullptr;
  shape[axis] = extent;
  RankedTensorType type = withShape(input, shape);
  return type ? finish(ReshapeOp::create(builder, loc, type, input)) : nullptr;
}

FailureOr<Extent> Builder::bind(Value value, StringRef name, int64_t max) {
  if (!value)
    return failure();
  // A loop that is unrolled binds one name again and again.
  Region *outermost = builder.getInsertionBlock()->getParent();
  while (outermost->getParentOp() &&
         !isa<FunctionOpInterface>(outermost->getParentOp()) &&
         outermost->getParentRegion())
    outermost = outermost->getParentRegion();
  llvm::StringSet<> taken;
  outermost->walk(
      [&](BindOp op) { taken.insert(op.getSymbol().getSymbolName()); });
  // The region of an op that is yet to be built cannot see the names around it.
  std::string own =
      ((outermost->getParentOp() ? "count(" : "inner_count(") + name + ")")
          .str();
  while (taken.contains(own))
    own += '\'';
  Extent symbol = Extent::getSymbol(own, 0, max);
  if (symbol.varies())
    BindOp::create(builder, loc, builder.getAttr<ExtentsAttr>(symbol), value);
  return symbol;
}

/// The largest operand keeps its extents, so that it is not parted from the ops
/// around it.
LogicalResult Builder::reconcile(Operation *op) {
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPoint(op);
  for (SmallVector<OperandAxis> &group : getAgreeingAxes(op)) {
    llvm::erase_if(group, [](const OperandAxis &each) {
      return !each.getExtent().varies();
    });
    if (group.size() < 2)
      continue;
    Extent wanted = llvm::max_element(group, [](const OperandAxis &lhs,
                                                const OperandAxis &rhs) {
                      return getElementCount(lhs.operand->get()) <
                             getElementCount(rhs.operand->get());
                    })->getExtent();
    for (auto [operand, axis] : group) {
      Value conformed = conform(operand->get(), axis, wanted);
      if (!conformed)
        return failure();
      operand->set(conformed);
    }
  }
  return success();
}

Value Builder::finish(Operation *op) {
  auto discard = [&](Value replacement) {
    // Through a rewriter, since a listener has been told of the op.
    IRRewriter(builder).eraseOp(op);
    return replacement;
  };

  Value result = op->getResult(0);
  if (hasVaryingTypes(op) && failed(reconcile(op)))
    return discard(nullptr);
  if (isa<InferShapedTypeOpInterface>(op)) {
    FailureOr<Extents> shape = inferResultShape(op);
    Type type = succeeded(shape) ? withShape(result, *shape) : nullptr;
    if (!type)
      return discard(nullptr);
    result.setType(type);
  }
  if (failed(op->getName().verifyInvariants(op)))
    return discard(nullptr);

  if (std::optional<Extents> elements = foldSizes(op))
    return discard(sizesAs(getTensorType(result), *elements));
  SmallVector<Value, 1> folded;
  if (succeeded(builder.tryFold(op, folded)) && !folded.empty())
    return discard(folded.front());
  return result;
}

Value Builder::rebuild(Operation *op, ValueRange operands,
                       function_ref<void(Operation *)> adjust) {
  if (llvm::is_contained(operands, Value()))
    return nullptr;
  Operation *copy = builder.clone(*op);
  copy->setLoc(loc);
  copy->setOperands(operands);
  if (adjust)
    adjust(copy);
  return finish(copy);
}

Value Builder::retype(Operation *op, ValueRange operands, Type elementType) {
  return rebuild(op, operands, [&](Operation *copy) {
    Value result = copy->getResult(0);
    result.setType(getTensorType(result).clone(elementType));
  });
}

Value Builder::constant(TypedAttr value, Type elementType) {
  auto type = cast<RankedTensorType>(value.getType());
  return ConstantOp::create(
      builder, loc, elementType ? type.clone(elementType) : type, value);
}

Value Builder::constant(ArrayRef<float> values, ArrayRef<int64_t> shape) {
  return constant(copyToAttr(RankedTensorType::get(shape, builder.getF32Type()),
                             {reinterpret_cast<const char *>(values.data()),
                              values.size() * sizeof(float)}));
}

Value Builder::indices(ArrayRef<int64_t> values, ArrayRef<int64_t> shape) {
  return constant(copyToAttr(RankedTensorType::get(shape, builder.getI64Type()),
                             {reinterpret_cast<const char *>(values.data()),
                              values.size() * sizeof(int64_t)}));
}

Value Builder::sizesAs(RankedTensorType type, const Extents &values) {
  if (values.varies())
    return SizesOp::create(builder, loc, type,
                           builder.getAttr<ExtentsAttr>(values));
  return convert<CastOp>(indices(getBounds(values), type.getShape()),
                         type.getElementType());
}

Value Builder::sizes(const Extents &values, ArrayRef<int64_t> shape) {
  return sizesAs(RankedTensorType::get(shape, builder.getI64Type()), values);
}

Value Builder::castResult(Value input, Type elementType) {
  return createAs<CastOp>(elementType, input,
                          /*provisional=*/input && isShortFloat(elementType) &&
                              getElementType(input).isF32());
}

Value Builder::compare(Comparison kind, Value lhs, Value rhs) {
  if (!lhs || !rhs)
    return nullptr;
  size_t rank = std::max(getShape(lhs).size(), getShape(rhs).size());
  lhs = expandToRank(lhs, rank);
  rhs = expandToRank(rhs, rank);
  return finish(CompareOp::create(
      builder, loc, RankedTensorType::get({}, builder.getI1Type()), lhs, rhs,
      kind));
}

Value Builder::select(Value condition, Value ifTrue, Value ifFalse) {
  SmallVector<Value, 3> operands = {condition, ifTrue, ifFalse};
  size_t rank = 0;
  for (Value operand : operands) {
    if (!operand)
      return nullptr;
    rank = std::max(rank, getShape(operand).size());
  }
  for (Value &operand : operands)
    operand = expandToRank(operand, rank);
  return finish(SelectOp::create(builder, loc, ifTrue.getType(), operands[0],
                                 operands[1], operands[2]));
}

Value Builder::topK(Value input, int64_t axis, const Extent &k, bool largest) {
  if (!input)
    return nullptr;
  Value best = finish(TopKOp::create(
      builder, loc, RankedTensorType::get({}, builder.getI64Type()), input,
      axis,
      std::min(k.getMax(), k.varies() ? getShape(input)[axis] : INT64_MAX),
      largest));
  if (!best || getExtents(best)[axis] == k)
    return best;
  Extents shape = getExtents(input);
  if (failed(require(min(k, shape[axis]), k,
                     "cannot take " + k.str() + " of " + shape[axis].str() +
                         " elements")))
    return nullptr;
  shape[axis] = k;
  return slice(best, Shape(shape.size(), 0), Shape(shape.size(), 1), shape);
}

Value Builder::dequantizeBlocks(Value input, Value scales, Value zeroPoints,
                                ArrayRef<int64_t> block) {
  if (!input || !scales)
    return nullptr;
  return finish(DequantizeBlocksOp::create(
      builder, loc, RankedTensorType::get({}, builder.getF32Type()), input,
      scales, zeroPoints, block));
}

Value Builder::broadcast(Value input, const Extents &shape) {
  input = expandToRank(input, shape.size());
  for (auto [axis, extent] : llvm::enumerate(shape))
    if (input && extent.varies() && getExtents(input)[axis].varies())
      input = conform(input, axis, extent);
  RankedTensorType type = withShape(input, shape);
  return type ? finish(BroadcastOp::create(builder, loc, type, input))
              : nullptr;
}

Value Builder::reshape(Value input, const Extents &shape) {
  RankedTensorType type = withShape(input, shape);
  if (!type)
    return nullptr;
  if (shape.varies() || varies(input)) {
    Extents own = getExtents(input);
    std::string message =
        "cannot reshape " + formatShape(own) + " to " + formatShape(shape);
    // Otherwise the model works at one size at most.
    if (own.getProduct().varies() != shape.getProduct().varies())
      return emitError(loc, message), nullptr;
    if (failed(require(own.getProduct(), shape.getProduct(), message)))
      return nullptr;
  }
  return finish(ReshapeOp::create(builder, loc, type, input));
}

Value Builder::expandToRank(Value input, size_t rank) {
  if (!input || getShape(input).size() >= rank)
    return input;
  return reshape(
      input,
      Extents(rank - getShape(input).size(), 1).followedBy(getExtents(input)));
}

Value Builder::transpose(Value input, ArrayRef<int64_t> permutation) {
  if (!input || isQuantized(input) || !isPacked(getElementType(input)))
    return create<TransposeOp>(input, permutation);
  return convert<CastOp>(
      create<TransposeOp>(getStoredValues(input), permutation),
      getElementType(input));
}

Value Builder::transposeMatrices(Value input) {
  if (!input || getShape(input).size() < 2)
    return input;
  auto order = llvm::to_vector(llvm::seq<int64_t>(getShape(input).size()));
  std::swap(order.end()[-2], order.back());
  return transpose(input, order);
}

Value Builder::concat(ValueRange inputs, int64_t axis) {
  if (llvm::is_contained(inputs, Value()))
    return nullptr;
  return finish(
      ConcatOp::create(builder, loc, inputs.front().getType(), inputs, axis));
}

Value Builder::slice(Value input, ArrayRef<int64_t> starts,
                     ArrayRef<int64_t> steps, const Extents &shape) {
  RankedTensorType type = withShape(input, shape);
  if (!type)
    return nullptr;
  return finish(SliceOp::create(builder, loc, type, input, starts, steps));
}

Value Builder::pad(Value input, ArrayRef<int64_t> before,
                   ArrayRef<int64_t> after, float value) {
  return create<PadOp>(input, before, after, APFloat(value));
}

Value Builder::clamp(Value input, float min, float max) {
  return create<ClampOp>(input, APFloat(min), APFloat(max));
}

SmallVector<int64_t> getChannelsFirstOrder(size_t rank) {
  auto order = llvm::to_vector(llvm::seq<int64_t>(rank));
  if (rank > 2)
    std::rotate(order.begin() + 1, order.end() - 1, order.end());
  return order;
}

Value Builder::toChannelsLast(Value input) {
  if (!input)
    return nullptr;
  return transpose(input, invertPermutationVector(
                              getChannelsFirstOrder(getShape(input).size())));
}

Value Builder::toChannelsFirst(Value input) {
  return input ? transpose(input, getChannelsFirstOrder(getShape(input).size()))
               : nullptr;
}

SmallVector<int64_t> getMultiples(BroadcastOp op) {
  SmallVector<int64_t> multiples;
  for (auto [from, to] : llvm::zip(getShape(op.getInput()), getShape(op)))
    multiples.push_back(from == to ? 1 : to);
  return multiples;
}

Value Builder::rearrangeConstant(Value constant, int32_t axis,
                                 function_ref<Value(Value)> move) {
  Type element = getElementType(constant), storage = getStorageType(element);
  if (Encoding encoding = Encoding::get(element); encoding.axis >= 0) {
    encoding.axis = axis;
    element = encoding.toType(storage);
  }
  return convert<CastOp>(
      convert<CastOp>(move(getStoredValues(constant)), storage), element);
}

Value Builder::getStoredValues(Value input) {
  if (!input)
    return nullptr;
  Type type = getStorageType(getElementType(input));
  if (isPacked(type))
    type = IntegerType::get(type.getContext(), 8,
                            cast<IntegerType>(type).getSignedness());
  return convert<CastOp>(input, type);
}

} // namespace mlir::precast::graph
