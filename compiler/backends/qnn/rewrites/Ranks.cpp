// An op of high rank becomes one of low rank between reshapes. The reshapes
// between two such ops then fold, and the high rank is gone.

#include "compiler/backends/qnn/OpTable.h"
#include "compiler/backends/qnn/rewrites/Rewrites.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::precast::qnn {

using namespace graph;

namespace {
/// Runs of neighbouring axes that an op treats as one.
class AxisRuns {
public:
  /// An axis with this key has extent 1 throughout, and joins any run.
  static constexpr int64_t kIdle = -1;

  /// Neighbours with equal keys merge, from the front, until at most `wanted`
  /// runs are left.
  AxisRuns(ArrayRef<int64_t> keys, int64_t wanted) {
    int64_t last = kIdle, surplus = static_cast<int64_t>(keys.size()) - wanted;
    for (int64_t key : keys) {
      bool mayJoin = key == kIdle || last == kIdle || key == last;
      if (!runOfAxis.empty() && (!mayJoin || surplus-- <= 0))
        ++count;
      last = key == kIdle ? last : key;
      runOfAxis.push_back(count - 1);
    }
  }

  int64_t size() const { return count; }
  int64_t operator[](size_t axis) const { return runOfAxis[axis]; }

  /// The product of each run's extents, or steps.
  Shape multiply(ArrayRef<int64_t> values) const {
    Shape result(count, 1);
    for (auto [run, value] : llvm::zip(runOfAxis, values))
      result[run] *= value;
    return result;
  }
  /// For starts and pads, of which a run has at most one that is not 0.
  Shape add(ArrayRef<int64_t> values) const {
    Shape result(count, 0);
    for (auto [run, value] : llvm::zip(runOfAxis, values))
      result[run] += value;
    return result;
  }

private:
  SmallVector<int64_t> runOfAxis;
  int64_t count = 1;
};
} // namespace

/// Whether `op` does something along `axis` that no other axis can share in.
static bool isSingledOut(Operation *op, size_t axis) {
  size_t rank = getShape(op->getResult(0)).size();
  return TypeSwitch<Operation *, bool>(op)
      .Case<ConcatOp, SoftmaxOp, TopKOp>(
          [&](auto each) { return each.getAxis() == axis; })
      .Case([&](GatherElementsOp gather) {
        return gather.getAxis() == axis ||
               getShape(gather)[axis] != getShape(gather.getInput())[axis];
      })
      .Case<LayerNormOp, RmsNormOp>([&](auto) { return axis + 1 == rank; })
      .Case([&](MatMulOp) { return axis + 2 >= rank; })
      .Case([&](PadOp pad) {
        return pad.getBefore()[axis] != 0 || pad.getAfter()[axis] != 0;
      })
      .Case([&](SliceOp slice) {
        return slice.getSteps()[axis] != 1 ||
               getShape(slice)[axis] != getShape(slice.getInput())[axis];
      })
      .Default(false);
}

static void restateAxes(Operation *op, const AxisRuns &runs) {
  Value result = op->getResult(0);
  result.setType(getTensorType(result).clone(runs.multiply(getShape(result))));
  TypeSwitch<Operation *>(op)
      .Case<ConcatOp, GatherElementsOp, SoftmaxOp, TopKOp>(
          [&](auto each) { each.setAxis(runs[each.getAxis()]); })
      .Case<ReduceMeanOp, ReduceOp>([&](auto each) {
        llvm::SmallSetVector<int64_t, 4> axes;
        for (int64_t axis : each.getAxes())
          if (getShape(result)[runs[axis]] == 1)
            axes.insert(runs[axis]);
        each.setAxes(axes.getArrayRef());
      })
      .Case([&](PadOp pad) {
        pad.setBefore(runs.add(pad.getBefore()));
        pad.setAfter(runs.add(pad.getAfter()));
      })
      .Case([&](SliceOp slice) {
        slice.setStarts(runs.add(slice.getStarts()));
        slice.setSteps(runs.multiply(slice.getSteps()));
      });
}

/// For an op whose operands have the rank of its result, or are a row.
static Value mergeAxes(Operation *op, int64_t limit, graph::Builder &builder) {
  Value result = op->getResult(0);
  size_t rank = getShape(result).size();
  auto isFull = [&](Value value) { return getShape(value).size() == rank; };
  SmallVector<Value> tensors =
      llvm::filter_to_vector(op->getOperands(), isFull);
  tensors.push_back(result);
  if (llvm::any_of(tensors,
                   [](Value each) { return Encoding::get(each).axis >= 0; }))
    return nullptr;

  // Otherwise an axis is known by which tensors have extent 1 along it.
  SmallVector<int64_t> keys;
  for (size_t axis = 0; axis < rank; ++axis) {
    int64_t key = 0;
    // A concatenation may have any number, but they are alike.
    for (Value tensor : ArrayRef(tensors).take_back(4))
      key = 2 * key + (getShape(tensor)[axis] != 1 ? 1 : 0);
    keys.push_back(isSingledOut(op, axis)
                       ? AxisRuns::kIdle - 1 - static_cast<int64_t>(axis)
                   : key == 0 ? AxisRuns::kIdle
                              : key);
  }
  // The NPU tiles its last axes, and does badly with one long one.
  AxisRuns runs(keys, limit);
  if (runs.size() > limit)
    return nullptr;
  auto operands = llvm::map_to_vector(op->getOperands(), [&](Value operand) {
    return isFull(operand)
               ? builder.reshape(operand, runs.multiply(getShape(operand)))
               : operand;
  });
  return builder.reshape(
      builder.rebuild(op, operands,
                      [&](Operation *copy) { restateAxes(copy, runs); }),
      getShape(result));
}

/// The same transpose over as few axes as it can have.
static std::pair<Shape, Shape> condense(ArrayRef<int64_t> shape,
                                        ArrayRef<int64_t> permutation) {
  auto moved = llvm::filter_to_vector(
      permutation, [&](int64_t axis) { return shape[axis] != 1; });
  SmallVector<int64_t> keys(shape.size(), AxisRuns::kIdle), leaders;
  for (auto [position, axis] : llvm::enumerate(moved)) {
    int64_t previous = position > 0 ? moved[position - 1] : axis;
    if (previous >= axis ||
        llvm::product_of(shape.slice(previous + 1, axis - previous - 1)) != 1)
      leaders.push_back(axis);
    keys[axis] = leaders.back();
  }
  AxisRuns runs(keys, 1);
  Shape order =
      llvm::map_to_vector<4>(leaders, [&](int64_t axis) { return runs[axis]; });
  return {runs.multiply(shape), order.empty() ? Shape{0} : order};
}

/// The result has the right elements, under some shape.
static Value transposeInSteps(Value input, ArrayRef<int64_t> fullShape,
                              ArrayRef<int64_t> fullOrder, int64_t limit,
                              graph::Builder &builder) {
  auto [shape, order] = condense(fullShape, fullOrder);
  if (static_cast<int64_t>(shape.size()) <= limit)
    return builder.transpose(builder.reshape(input, shape), order);
  // Moving one axis to its place needs a rank of 4, and lets it merge.
  auto step = llvm::to_vector(llvm::seq<int64_t>(shape.size()));
  auto [wanted, place] =
      std::mismatch(order.begin(), order.end(), step.begin());
  std::rotate(place, step.begin() + *wanted, step.begin() + *wanted + 1);
  return transposeInSteps(
      transposeInSteps(input, shape, step, limit, builder),
      applyPermutation(shape, step),
      applyPermutation(invertPermutationVector(step), order), limit, builder);
}

static Value flattenGather(GatherOp op, graph::Builder &builder) {
  ArrayRef<int64_t> shape = getShape(op.getInput());
  Value table = builder.reshape(
      op.getInput(),
      {llvm::product_of(shape.take_front(op.getAxis())), shape[op.getAxis()],
       llvm::product_of(shape.drop_front(op.getAxis() + 1))});
  Value indices =
      builder.reshape(op.getIndices(), getElementCount(op.getIndices()));
  return builder.reshape(builder.create<GatherOp>(table, indices, 1),
                         getShape(op));
}

static Value reduceRank(Operation *op, const Fleet &fleet,
                        graph::Builder &builder) {
  constexpr int64_t kRankOfOneMove = 4, kRankOfFlatGather = 3;
  const OpRow *row = findRow(op);
  Value result = op->getResult(0);
  if (!row || isa<AvgPoolOp, ConvOp, MaxPoolOp>(op) || isView(op) ||
      getElementCount(result) == 0 || getElementCount(op->getOperand(0)) == 0 ||
      isPacked(getElementType(op->getOperand(0))))
    return nullptr;
  int64_t limit =
      row->getMaxRank(fleet, getKind(getElementType(op->getOperand(0))));
  if (std::max(getTensorType(result).getRank(),
               getTensorType(op->getOperand(0)).getRank()) <= limit)
    return nullptr;
  if (auto gather = dyn_cast<GatherOp>(op))
    return limit < kRankOfFlatGather ? nullptr : flattenGather(gather, builder);
  auto transpose = dyn_cast<TransposeOp>(op);
  if (!transpose)
    return mergeAxes(op, limit, builder);
  if (limit < kRankOfOneMove)
    return nullptr;
  return builder.reshape(
      transposeInSteps(transpose.getInput(), getShape(transpose.getInput()),
                       transpose.getPermutation(), limit, builder),
      getShape(result));
}

void addRankReductions(RewritePatternSet &patterns, const Fleet &fleet) {
  addRewrite<KernelOp>(patterns, [fleet](KernelOp op, graph::Builder &builder) {
    return reduceRank(op, fleet, builder);
  });
}

} // namespace mlir::precast::qnn
