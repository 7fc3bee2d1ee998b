#include "compiler/backends/cpu/kernels/AttentionMasks.h"

#include "compiler/backends/cpu/kernels/Centering.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::precast::cpu {

/// Beside any key that is masked by less, such a key's weight is exactly 0.
/// Models hide keys with the least float as often as with minus infinity.
static constexpr float kHidden = -1e30f;

static bool isAdded(Value mask) { return graph::getElementType(mask).isF32(); }

AttentionMasks::AttentionMasks(KernelBuilder &kernel, graph::AttentionOp op,
                               const Index &batch)
    : kernel(kernel), op(op), batch(batch), keys(getRows(op.getKey())),
      keysPerTest(4 * kernel.getTarget().getLanes()) {}

Floats AttentionMasks::toScores(Floats products,
                                function_ref<Floats(Value mask)> load) {
  Floats scores = products * op.getScale().convertToFloat();
  for (Value mask : op.getMasks())
    scores = isAdded(mask) ? scores + load(mask)
                           : scores.where(load(mask) > 0.0f,
                                          op.getFill().convertToFloat());
  return scores;
}

Value AttentionMasks::loadStored(Value mask, const Index &query,
                                 const Index &key, int64_t count) {
  Index start = locateMatrix(mask, getBatch(op), batch);
  if (!getRows(mask).is(1))
    start = start + query * getColumns(mask);
  Value buffer = kernel.getInput(mask);
  return getColumns(mask).is(1) ? kernel.loadSplat(buffer, start, count)
                                : kernel.load(buffer, start + key, count);
}

Floats AttentionMasks::loadRow(Value mask, const Index &query, const Index &key,
                               int64_t count) {
  return center(kernel, mask, loadStored(mask, query, key, count));
}

bool AttentionMasks::canHideKeys() {
  return keys.getMax() > keysPerTest &&
         llvm::any_of(op.getMasks(),
                      [](Value mask) { return !getColumns(mask).is(1); }) &&
         (op.getFill().convertToFloat() < kHidden ||
          llvm::all_of(op.getMasks(), isAdded));
}

Value AttentionMasks::seesAny(const Index &query, const Index &key,
                              int64_t count) {
  Value hidden;
  auto hide = [&](Value more) {
    hidden = hidden ? arith::OrIOp::create(kernel, hidden, more) : more;
  };
  std::optional<Floats> sum;
  for (Value mask : op.getMasks()) {
    Value stored = loadStored(mask, query, key, count);
    if (isAdded(mask))
      sum = sum ? *sum + Floats(stored, kernel) : Floats(stored, kernel);
    else
      hide(arith::CmpIOp::create(kernel, arith::CmpIPredicate::eq, stored,
                                 kernel.getIntegers(0, stored.getType())));
  }
  if (sum)
    hide(*sum < kHidden);
  return arith::XOrIOp::create(
      kernel,
      vector::ReductionOp::create(kernel, vector::CombiningKind::AND, hidden),
      arith::ConstantIntOp::create(kernel, 1, 1));
}

/// The least range of keys that holds all those that `find` gives, as it is
/// called like the body of `forEachVector`.
Range AttentionMasks::unite(const Range &range, const Index &total,
                            int64_t step,
                            function_ref<Range(Index, int64_t)> find) {
  auto toValues = [&](const Index &begin, const Index &end) {
    return KernelBuilder::Values{begin.materialize(kernel),
                                 end.materialize(kernel)};
  };
  KernelBuilder::Values united = kernel.foldVectors(
      range, total, step, toValues(keys, 0),
      [&](const Index &first, int64_t count, ValueRange soFar) {
        Range found = find(first, count);
        Index begin = min(found.begin, {soFar.front(), kernel});
        return toValues(begin, max(found.end, {soFar.back(), kernel}));
      });
  return {{united.front(), kernel}, {united.back(), kernel}};
}

Range AttentionMasks::findKeysOf(Index query) {
  Range seen =
      unite({0, keys}, keys, keysPerTest, [&](const Index &key, int64_t count) {
        Value sees = seesAny(query, key, count);
        Range own = count == keysPerTest
                        ? Range{key, key + count}
                        : Range{keys - keys % keysPerTest, keys};
        Index begin = kernel.select(sees, own.begin, keys);
        return Range{begin, kernel.select(sees, own.end, 0)};
      });
  // What a query that sees nothing gives depends on all the keys.
  Value isBlind = kernel.compare(arith::CmpIPredicate::eq, seen.end, 0);
  Index begin = kernel.select(isBlind, 0, seen.begin);
  return {begin, kernel.select(isBlind, keys, seen.end)};
}

Range AttentionMasks::findVisibleKeys(const Range &queries) {
  if (!canHideKeys())
    return {0, keys};
  if (llvm::all_of(op.getMasks(),
                   [](Value mask) { return getRows(mask).is(1); }))
    return findKeysOf(0);
  return unite(queries, getRows(op.getQuery()), 1,
               [&](const Index &query, int64_t) { return findKeysOf(query); });
}

} // namespace mlir::precast::cpu
