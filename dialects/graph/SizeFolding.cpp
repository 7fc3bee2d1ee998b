#include "dialects/graph/SizeFolding.h"

#include "dialects/graph/Constants.h"
#include "dialects/graph/ScaledSizes.h"
#include "llvm/ADT/TypeSwitch.h"

#include <numeric>

namespace mlir::precast::graph {

using Folded = std::optional<Extent>;

std::optional<Extents> getSizes(Value value) {
  if (auto sizes = value.getDefiningOp<SizesOp>())
    return sizes.getElements().getValues();
  FailureOr<ConstantData> data = holdsSizes(getTensorType(value))
                                     ? evaluate(value)
                                     : FailureOr<ConstantData>();
  if (failed(data))
    return std::nullopt;
  Extents elements;
  if (getElementType(value).isInteger(64))
    llvm::append_range(elements, data->getValues<int64_t>());
  else if (getElementType(value).isInteger(32))
    llvm::append_range(elements, data->getValues<int32_t>());
  else
    llvm::append_range(elements, data->getValues<uint8_t>());
  return elements;
}

/// Has a kernel that only moves elements move their numbers instead. Those of
/// `indices`, if there are any, are passed as they are.
static std::optional<Extents> move(KernelSpec spec, ValueRange inputs,
                                   Value indices, RankedTensorType result) {
  Type i64 = IntegerType::get(result.getContext(), 64);
  Extents all;
  SmallVector<Type> types;
  SmallVector<SmallVector<int64_t>> tables;
  for (Value input : inputs) {
    Extents own = getSizes(input).value_or(Extents());
    types.push_back(getTensorType(input).clone(i64));
    tables.push_back(llvm::to_vector(
        llvm::seq<int64_t>(all.size(), all.size() + own.size())));
    all.append(own);
  }
  if (indices) {
    Extents own = getSizes(indices).value_or(Extents());
    if (own.varies())
      return std::nullopt;
    types.push_back(getTensorType(indices).clone(i64));
    tables.push_back(llvm::map_to_vector(own, std::mem_fn(&Extent::getMax)));
  }
  tables.emplace_back(result.getNumElements());
  auto pointers =
      llvm::map_to_vector(tables, [](ArrayRef<int64_t> each) -> const void * {
        return each.data();
      });
  if (failed(KernelInvocation(std::move(spec), types, Type(result.clone(i64)))
                 .run(pointers, nullptr)))
    return std::nullopt;
  Extents moved;
  for (int64_t number : tables.back())
    moved.push_back(all[number]);
  return moved;
}

/// Toward zero, as integers divide.
static Folded divide(const Extent &lhs, const Extent &rhs) {
  if (rhs.getMin() < 0 || rhs.getMax() < 1)
    return std::nullopt;
  return floorDiv(max(lhs, 0), rhs) - floorDiv(max(0 - lhs, 0), rhs);
}

static Extent compare(Comparison kind, const Extent &lhs, const Extent &rhs) {
  if (kind == Comparison::Equal)
    return isEqual(lhs, rhs);
  return kind == Comparison::Less ? isLess(lhs, rhs) : 1 - isLess(rhs, lhs);
}

static Folded combineTruths(BitOperation kind, const Extent &lhs,
                            const Extent &rhs) {
  if (kind == BitOperation::And)
    return min(lhs, rhs);
  if (kind == BitOperation::Or)
    return max(lhs, rhs);
  return kind == BitOperation::Xor ? Folded(lhs + rhs - 2 * lhs * rhs)
                                   : std::nullopt;
}

/// One element of the result, from that element of each operand.
static Folded apply(Operation *op, ArrayRef<Extent> x) {
  bool givesBools = getElementType(op->getResult(0)).isInteger(1);
  return TypeSwitch<Operation *, Folded>(op)
      .Case([&](AddOp) { return x[0] + x[1]; })
      .Case([&](SubOp) { return x[0] - x[1]; })
      .Case([&](MulOp) { return x[0] * x[1]; })
      .Case([&](DivOp) { return divide(x[0], x[1]); })
      .Case([&](RemOp) {
        Folded quotient = divide(x[0], x[1]);
        return quotient ? x[0] - *quotient * x[1] : quotient;
      })
      .Case([&](MinOp) { return min(x[0], x[1]); })
      .Case([&](MaxOp) { return max(x[0], x[1]); })
      .Case([&](CastOp) { return givesBools ? 1 - isEqual(x[0], 0) : x[0]; })
      .Case([&](CompareOp own) { return compare(own.getKind(), x[0], x[1]); })
      .Case([&](SelectOp) { return x[0] * x[1] + (1 - x[0]) * x[2]; })
      .Case([&](BitwiseOp own) {
        return givesBools ? combineTruths(own.getKind(), x[0], x[1])
                          : std::nullopt;
      })
      .Default(std::nullopt);
}

static std::optional<Extents> foldPointwise(Operation *op,
                                            RankedTensorType result) {
  SmallVector<Extents> operands;
  for (Value operand : op->getOperands())
    operands.push_back(
        move({"broadcast"}, operand, nullptr, result).value_or(Extents()));
  Extents elements;
  for (int64_t index : llvm::seq(result.getNumElements())) {
    Folded element = apply(op, llvm::map_to_vector(operands, [&](Extents &own) {
                             return own[index];
                           }));
    // The kernel would wrap where an extent saturates.
    int64_t limit =
        result.getElementType().isInteger(32) ? INT32_MAX : INT64_MAX;
    if (!element ||
        (element->varies()
             ? element->getMax() >= limit || element->getMin() <= -limit
             : element->getMax() > limit || element->getMax() < -limit - 1))
      return std::nullopt;
    elements.push_back(*element);
  }
  return elements;
}

static std::optional<Extents> foldTotal(Combiner kind, const Extents &terms) {
  if (kind == Combiner::Mul)
    return Extents(terms.getProduct());
  if (kind == Combiner::Add)
    return Extents(std::accumulate(terms.begin(), terms.end(), Extent()));
  return std::nullopt;
}

std::optional<Extents> foldSizes(Operation *op) {
  auto isSizes = [](Value value) {
    return bool(value.getDefiningOp<SizesOp>());
  };
  RankedTensorType result = getTensorType(op->getResult(0));
  if (isa<CastOp>(op) && holdsSizes(result) &&
      !result.getElementType().isInteger(1) &&
      isa<FloatType>(getElementType(op->getOperand(0))))
    return truncateScaledSizes(op->getOperand(0));
  if (llvm::none_of(op->getOperands(), isSizes) || !holdsSizes(result) ||
      !llvm::all_of(op->getOperands(), getSizes))
    return std::nullopt;
  if (op->hasTrait<Pointwise>())
    return foldPointwise(op, result);
  if (auto gather = dyn_cast<GatherOp>(op))
    return move(gather.getKernel(), gather.getInput(), gather.getIndices(),
                result);
  if (isa<BroadcastOp, ConcatOp, ReshapeOp, SliceOp, TransposeOp>(op))
    return move(cast<KernelOp>(op).getKernel(), op->getOperands(), nullptr,
                result);
  if (auto reduce = dyn_cast<ReduceOp>(op);
      reduce && result.getNumElements() == 1)
    return foldTotal(reduce.getKind(),
                     getSizes(reduce.getInput()).value_or(Extents()));
  return std::nullopt;
}

} // namespace mlir::precast::graph
