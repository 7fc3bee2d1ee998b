#include "dialects/graph/ScaledSizes.h"

#include "dialects/graph/Constants.h"
#include "dialects/graph/SizeFolding.h"

#include <cmath>

namespace mlir::precast::graph {

namespace {
/// A value that is not negative.
struct Ratio {
  /// Otherwise a float is only near it, though on the same side of each
  /// integer.
  bool isExact() const { return llvm::isPowerOf2_64(denominator); }

  Extent numerator;
  int64_t denominator = 1;
};
using Found = std::optional<Ratio>;
} // namespace

/// Well within the 24 bits of an f32.
static constexpr int64_t kMaxTerm = 1 << 22;

static Found getConstant(Value value, int64_t index) {
  constexpr int64_t kFinest = 1024;
  FailureOr<ConstantData> data = evaluate(value);
  if (failed(data))
    return std::nullopt;
  double real = getElementType(value).isF32()
                    ? data->getValues<float>()[index]
                    : data->getValues<double>()[index];
  for (int64_t denominator = 1; denominator <= kFinest; denominator *= 2)
    if (double scaled = real * denominator;
        scaled == std::floor(scaled) && std::abs(scaled) < kMaxTerm)
      return Ratio{int64_t(scaled), denominator};
  return std::nullopt;
}

static Found apply(Operation *op, const Ratio &lhs, const Ratio &rhs) {
  Extent left = lhs.numerator * rhs.denominator,
         right = rhs.numerator * lhs.denominator;
  int64_t common = lhs.denominator * rhs.denominator;
  if (isa<AddOp, SubOp>(op))
    return Ratio{isa<AddOp>(op) ? left + right : left - right, common};
  if (isa<MulOp>(op))
    return Ratio{lhs.numerator * rhs.numerator, common};
  if (isa<DivOp>(op) && !right.varies() && right.getMax() > 0)
    return Ratio{left, right.getMax()};
  return std::nullopt;
}

static Found find(Value value, int64_t index, int depth);

static Found compute(Value value, int64_t index, int depth) {
  Operation *op = value.getDefiningOp();
  if (isa<ConstantOp>(op))
    return getConstant(value, index);
  if (isa<ReshapeOp>(op))
    return find(op->getOperand(0), index, depth);
  if (isa<CastOp>(op)) {
    std::optional<Extents> sizes = getSizes(op->getOperand(0));
    return sizes ? Ratio{(*sizes)[index]}
                 : find(op->getOperand(0), index, depth);
  }
  if (auto math = dyn_cast<MathOp>(op)) {
    bool isFloor = math.getKind() == MathFunction::Floor;
    Found input = find(math.getInput(), index, depth);
    if (!input || (!isFloor && math.getKind() != MathFunction::Ceil))
      return std::nullopt;
    return Ratio{isFloor ? floorDiv(input->numerator, input->denominator)
                         : ceilDiv(input->numerator, input->denominator)};
  }
  if (!isa<AddOp, SubOp, MulOp, DivOp>(op))
    return std::nullopt;
  Found lhs = find(op->getOperand(0), index, depth),
        rhs = find(op->getOperand(1), index, depth);
  return lhs && rhs && lhs->isExact() && rhs->isExact() ? apply(op, *lhs, *rhs)
                                                        : std::nullopt;
}

/// One element of a scalar or a vector. A single element stands for all.
static Found find(Value value, int64_t index, int depth) {
  Type type = getElementType(value);
  if (depth == 0 || !value.getDefiningOp() || varies(value) ||
      getShape(value).size() > 1 || (!type.isF32() && !type.isF64()))
    return std::nullopt;
  Found found =
      compute(value, getElementCount(value) == 1 ? 0 : index, depth - 1);
  if (!found || found->numerator.getMin() < 0 ||
      std::max(found->numerator.getMax(), found->denominator) >= kMaxTerm)
    return std::nullopt;
  return found;
}

std::optional<Extents> truncateScaledSizes(Value floats) {
  constexpr int kMaxDepth = 8;
  Extents elements;
  for (int64_t index : llvm::seq(getElementCount(floats))) {
    Found element = find(floats, index, kMaxDepth);
    if (!element)
      return std::nullopt;
    elements.push_back(floorDiv(element->numerator, element->denominator));
  }
  return elements.varies() ? std::optional(elements) : std::nullopt;
}

} // namespace mlir::precast::graph
