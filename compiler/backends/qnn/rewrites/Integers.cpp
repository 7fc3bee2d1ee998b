// An int64 that decides an index, a comparison or a cast is taken to fit in 32
// bits. One that a model gives as it is stays wide, unless it surely fits.

#include "compiler/backends/qnn/Faults.h"
#include "compiler/backends/qnn/OpTable.h"
#include "compiler/backends/qnn/rewrites/Rewrites.h"
#include "dialects/graph/Constants.h"

namespace mlir::precast::qnn {

using namespace graph;

static bool isWide(Value value) {
  return getElementType(value).isSignlessInteger(64);
}

/// For a constant of i32 or i64.
static std::optional<SmallVector<int64_t>> getIntegers(Value value) {
  FailureOr<ConstantData> data = evaluate(value);
  if (failed(data))
    return std::nullopt;
  return isWide(value)
             ? llvm::to_vector(data->getValues<int64_t>())
             : llvm::to_vector_of<int64_t>(data->getValues<int32_t>());
}

static bool onlyPicks(Operation *op) {
  return op->hasTrait<KeepsEncoding>() ||
         isa<ConcatOp, GatherElementsOp, SelectOp>(op);
}

/// Whether the low bits of a wide result follow from those of the operands.
static bool keepsLowBits(Operation *op) {
  auto reduce = dyn_cast<ReduceOp>(op);
  return onlyPicks(op) || isa<AddOp, MulOp, SubOp>(op) ||
         (reduce && reduce.getKind() == Combiner::Add);
}

/// The wide ops that could all make `value` in 32 bits, in order.
static SmallVector<Operation *> findChain(Value value) {
  llvm::SetVector<Operation *> chain;
  auto reach = [&](Value each) {
    if (Operation *op = each.getDefiningOp();
        op && isWide(each) && op->getBlock() == value.getParentBlock() &&
        keepsLowBits(op))
      chain.insert(op);
  };
  reach(value);
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows.
  for (size_t index = 0; index < chain.size(); ++index)
    llvm::for_each(chain[index]->getOperands(), reach);
  SmallVector<Operation *> ops = chain.takeVector();
  llvm::sort(ops, [](Operation *lhs, Operation *rhs) {
    return lhs->isBeforeInBlock(rhs);
  });
  return ops;
}

static bool isHugeConstant(Value value) {
  std::optional<SmallVector<int64_t>> values =
      isWide(value) ? getIntegers(value) : std::nullopt;
  return values && !llvm::all_of(*values, llvm::isInt<32>);
}

/// False only if a constant that needs more than 32 bits goes into it.
static bool mayFit(Value value) {
  return !isHugeConstant(value) &&
         llvm::none_of(findChain(value), [](Operation *op) {
           return llvm::any_of(op->getOperands(), isHugeConstant);
         });
}

static bool surelyFits(Value value) {
  if (!isWide(value) || value.getDefiningOp<TopKOp>())
    return true;
  auto widening = value.getDefiningOp<CastOp>();
  Type source = widening ? getElementType(widening.getInput()) : nullptr;
  return source ? source.isInteger(1) || source.isInteger(8) ||
                      source.isSignlessInteger(32)
                : getConstantAttr(value) && mayFit(value);
}

static Value narrow(Value value, graph::Builder &builder) {
  if (!isWide(value))
    return value;
  // Widening changed no value, so the narrow one may come from its source.
  if (auto widening = value.getDefiningOp<CastOp>();
      widening && surelyFits(value))
    value = widening.getInput();
  return builder.convert<CastOp>(value, builder.getOpBuilder().getI32Type());
}

static Value narrowScalar(int64_t value, graph::Builder &builder) {
  return narrow(builder.indices(value, {}), builder);
}

static Value rebuildNarrow(Operation *op, graph::Builder &builder) {
  Value result = op->getResult(0);
  return builder.retype(op,
                        llvm::map_to_vector(op->getOperands(),
                                            [&](Value operand) {
                                              return narrow(operand, builder);
                                            }),
                        isWide(result) ? builder.getOpBuilder().getI32Type()
                                       : getElementType(result));
}

/// An op over values that fit, whose result then fits too.
static Value narrowForwards(KernelOp op, graph::Builder &builder) {
  Value result = op->getResult(0);
  bool staysInRange = onlyPicks(op) || isa<DivOp, MaxOp, MinOp>(op);
  if (!isWide(result) || !staysInRange ||
      !llvm::all_of(op->getOperands(), surelyFits))
    return nullptr;
  return builder.convert<CastOp>(rebuildNarrow(op, builder),
                                 getElementType(result));
}

/// Where only the low bits of a result are used, they follow from those of the
/// operands. A cast to another type takes the value to fit.
static Value narrowBackwards(CastOp op, graph::Builder &builder) {
  Value input = op.getInput();
  Operation *source = input.getDefiningOp();
  if (!isWide(input) || !source || isQuantized(op))
    return nullptr;
  if (isa<CastOp>(source) && !isQuantized(source->getOperand(0)) &&
      (surelyFits(input) || (getElementType(source->getOperand(0)).isF32() &&
                             getElementType(op).isSignlessInteger(32))))
    return builder.convert<CastOp>(source->getOperand(0), getElementType(op));
  SmallVector<Operation *> chain = findChain(input);
  Type target = getElementType(op);
  // A product easily outgrows 32 bits, and a float could have held it.
  if (chain.empty() || getKind(target) == 0 || !mayFit(input) ||
      (target.isF32() && llvm::any_of(chain, llvm::IsaPred<MulOp>)))
    return nullptr;
  DenseMap<Value, Value> narrowed;
  for (Operation *link : chain) {
    graph::Builder own(builder.getOpBuilder(), link->getLoc());
    auto operands =
        llvm::map_to_vector(link->getOperands(), [&](Value operand) {
          Value &known = narrowed[operand];
          return known = known ? known : narrow(operand, own);
        });
    narrowed[link->getResult(0)] =
        own.retype(link, operands, own.getOpBuilder().getI32Type());
  }
  return builder.convert<CastOp>(narrowed[input], target);
}

static Value decomposeCast(CastOp op, graph::Builder &builder) {
  Value input = op.getInput();
  Type from = getElementType(input), to = getElementType(op);
  if (isQuantized(input) || isQuantized(op) || getKind(from) == 0 ||
      getKind(to) == 0 || isSoundCast(from, to) || !mayFit(input) ||
      from.isF32())
    return nullptr;
  Value integers =
      builder.convert<CastOp>(input, builder.getOpBuilder().getI32Type());
  if (!to.isInteger(1))
    return builder.convert<CastOp>(integers, to);
  Value isZero =
      builder.compare(Comparison::Equal, integers, narrowScalar(0, builder));
  return builder.binary<BitwiseOp>(
      isZero, builder.convert<CastOp>(builder.indices(1, {}), to),
      BitOperation::Xor);
}

static Value narrowComparison(CompareOp op, graph::Builder &builder) {
  return isWide(op.getLhs()) && llvm::all_of(op->getOperands(), mayFit)
             ? rebuildNarrow(op, builder)
             : nullptr;
}

static bool isNonNegative(Value indices, int64_t extent) {
  Operation *op = indices.getDefiningOp();
  while (op && (op->hasTrait<KeepsEncoding>() || isa<CastOp>(op))) {
    indices = op->getOperand(0);
    op = indices.getDefiningOp();
  }
  if (getElementType(indices).isInteger(1) || isa_and_nonnull<TopKOp>(op))
    return true;
  // What `countFromStart` makes. An index that is still negative is an error.
  auto select = dyn_cast_if_present<SelectOp>(op);
  auto test =
      select ? select.getCondition().getDefiningOp<CompareOp>() : nullptr;
  auto sum = select ? select.getIfTrue().getDefiningOp<AddOp>() : nullptr;
  auto equals = [](Value value, int64_t number) {
    std::optional<SmallVector<int64_t>> values =
        getKind(getElementType(value)) == Int32 ? getIntegers(value)
                                                : std::nullopt;
    return values &&
           llvm::all_of(*values, [&](int64_t each) { return each == number; });
  };
  return test && sum && test.getKind() == Comparison::Less &&
         test.getLhs() == select.getIfFalse() &&
         sum.getLhs() == select.getIfFalse() && equals(test.getRhs(), 0) &&
         equals(sum.getRhs(), extent);
}

static Value countFromStart(Value indices, int64_t extent,
                            graph::Builder &builder) {
  return builder.select(
      builder.compare(Comparison::Less, indices, narrowScalar(0, builder)),
      builder.binary<AddOp>(indices, narrowScalar(extent, builder)), indices);
}

template <typename Op>
static Value conformIndices(Op op, graph::Builder &builder) {
  Value indices = op.getIndices();
  int64_t extent = getShape(op.getInput())[op.getAxis()];
  if (!mayFit(indices) || extent > INT32_MAX)
    return nullptr;
  std::optional<SmallVector<int64_t>> known = getIntegers(indices);
  // One that is out of range stays so, and fails the run.
  bool mustWrap =
      known ? llvm::any_of(*known, [&](int64_t index) { return index < 0; }) &&
                  llvm::all_of(*known,
                               [&](int64_t index) { return index >= -extent; })
            : !isNonNegative(indices, extent);
  if (!mustWrap && !isWide(indices) && !getShape(indices).empty())
    return nullptr;
  indices = builder.expandToRank(narrow(indices, builder), 1);
  if (mustWrap)
    indices = countFromStart(indices, extent, builder);
  return builder.reshape(builder.rebuild(op, {op.getInput(), indices}),
                         getShape(op));
}

/// Evenly spaced constant indices are a slice.
static Value gatherBySlicing(GatherOp op, graph::Builder &builder) {
  std::optional<SmallVector<int64_t>> indices = getIntegers(op.getIndices());
  Shape shape(getShape(op.getInput()));
  int64_t axis = op.getAxis();
  if (!indices || indices->empty() || isPacked(getElementType(op)) ||
      llvm::any_of(*indices, [&](int64_t index) {
        return index < 0 || index >= shape[axis];
      }))
    return nullptr;
  int64_t step = indices->size() > 1 ? (*indices)[1] - indices->front() : 1;
  for (auto [position, index] : llvm::enumerate(*indices))
    if (step < 1 || (step > 1 && isa<IntegerType>(getElementType(op))) ||
        index != indices->front() + static_cast<int64_t>(position) * step)
      return nullptr;
  Shape starts(shape.size(), 0), steps(shape.size(), 1);
  std::tie(starts[axis], steps[axis], shape[axis]) =
      std::tuple(indices->front(), step, indices->size());
  return builder.reshape(builder.slice(op.getInput(), starts, steps, shape),
                         getShape(op));
}

void addIntegerRewrites(RewritePatternSet &patterns) {
  addRewrite<GatherOp>(patterns, gatherBySlicing);
  addRewrite<GatherOp>(patterns, conformIndices<GatherOp>);
  addRewrite<GatherElementsOp>(patterns, conformIndices<GatherElementsOp>);
  addRewrite<CastOp>(patterns, narrowBackwards);
  addRewrite<CastOp>(patterns, decomposeCast);
  addRewrite<CompareOp>(patterns, narrowComparison);
  addRewrite<KernelOp>(patterns, narrowForwards);
}

} // namespace mlir::precast::qnn
