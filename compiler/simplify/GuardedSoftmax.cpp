#include "compiler/simplify/GuardedSoftmax.h"

#include "compiler/simplify/Matchers.h"
#include "dialects/graph/Constants.h"

namespace mlir::precast {

using namespace graph;

namespace {
/// A condition, less any negations and changes of type around it.
struct Truth {
  static Truth of(Value value) {
    Truth truth{value};
    while (truth.unwrap())
      ;
    return truth;
  }

  Value value;
  bool isNegated = false;

private:
  bool unwrap() {
    Operation *op = value.getDefiningOp();
    auto logic = dyn_cast_if_present<BitwiseOp>(op);
    if (logic && logic.getKind() == BitOperation::Xor &&
        getElementType(value).isInteger(1)) {
      auto flip = dyn_cast_if_present<SplatElementsAttr>(
          getConstantAttr(logic.getRhs()));
      if (!flip || logic.getLhs().getType() != value.getType())
        return false;
      isNegated ^= flip.getSplatValue<bool>();
    } else if (!isa_and_nonnull<CastOp>(op) ||
               !(getElementType(value).isInteger(1) ||
                 getElementType(op->getOperand(0)).isInteger(1))) {
      return false;
    }
    value = op->getOperand(0);
    return true;
  }
};
} // namespace

static CompareOp matchEqual(Value value, Value lhs) {
  auto compare = value.getDefiningOp<CompareOp>();
  return compare && compare.getKind() == Comparison::Equal &&
                 compare.getLhs() == lhs
             ? compare
             : nullptr;
}

/// Whether `sees` holds for the rows of a softmax that are not NaN: by
/// `weights == weights`, or because some score is not minus infinity.
static bool saysQuerySees(Truth sees, SoftmaxOp softmax) {
  if (CompareOp compare = matchEqual(sees.value, softmax))
    return !sees.isNegated && compare.getRhs() == softmax;
  auto reduce = sees.value.getDefiningOp<ReduceOp>();
  if (!reduce || reduce.getAxes() != ArrayRef<int64_t>(softmax.getAxis()) ||
      reduce.getKind() != (sees.isNegated ? Combiner::Min : Combiner::Max))
    return false;
  Truth each = Truth::of(reduce.getInput());
  CompareOp isHidden = matchEqual(each.value, softmax.getInput());
  return isHidden && each.isNegated != sees.isNegated &&
         matchScalar(isHidden.getRhs()) == -INFINITY;
}

SoftmaxOp matchGuardedSoftmax(SelectOp select) {
  Truth sees = Truth::of(select.getCondition());
  Value kept = select.getIfTrue(), zeros = select.getIfFalse();
  if (!kept.getDefiningOp<SoftmaxOp>()) {
    std::swap(kept, zeros);
    sees.isNegated = !sees.isNegated;
  }
  auto softmax = kept.getDefiningOp<SoftmaxOp>();
  return softmax && softmax.getType() == select.getType() &&
                 matchScalar(zeros) == 0.0f && saysQuerySees(sees, softmax)
             ? softmax
             : nullptr;
}

} // namespace mlir::precast
