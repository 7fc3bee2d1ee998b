#include "compiler/import/decompose/Selection.h"

#include "compiler/import/decompose/Indexing.h"
#include "compiler/import/decompose/Reductions.h"
#include "dialects/graph/SizeFolding.h"

namespace mlir::precast {

static Expr gather(Expr x, Expr indices, int64_t axis = 0) {
  return x.wrap(gatherAlong(x.getBuilder(), x, axis, Value(indices)));
}

static Expr countUp(Expr like, const Extent &count) {
  return like.wrap(buildPositions(like.getBuilder(), count));
}

/// A vector of `length` with each of `values` at its place.
static Expr place(Expr values, Expr places, const Extent &length) {
  return values.wrap(buildScatterElements(
      values.getBuilder(), values.integer(0).broadcast(length), places, values,
      0, ScatterReduction::Replace));
}

/// For each flag, how many are set before it.
static Expr countEarlier(Expr flags) {
  return buildCumSum(flags.toI64(), 0,
                     {/*isExclusive=*/false, /*isReversed=*/false}) -
         flags.toI64();
}

/// Where a vector of bools is true.
static Expr findSetPositions(Expr flags, const Count &count) {
  if (!flags)
    return flags;
  graph::Builder &builder = flags.getBuilder();
  Extent length = flags.getExtents().front();
  Expr total = buildSum(flags.toI64(), 0);
  // A constant count keeps the ops after it static.
  std::optional<Extents> known = total ? graph::getSizes(total) : std::nullopt;
  FailureOr<Extent> found =
      known ? FailureOr<Extent>(Extent(known->front()))
            : builder.bind(total, count.name,
                           std::min(count.limit, length.getMax()));
  if (failed(found))
    return flags.wrap(nullptr);
  // The others all go to one place behind them.
  Expr places = select(flags, countEarlier(flags), total);
  return flags.wrap(
      buildSlice(builder, place(countUp(flags, length), places, length + 1),
                 Stretch{0, 0, *found}));
}

/// The coordinates in `shape` of some positions, along a new `axis`.
static Expr unflatten(Expr positions, const Extents &shape, int64_t axis) {
  SmallVector<Value> coordinates;
  for (auto [index, extent] : llvm::enumerate(shape)) {
    Expr outer =
        positions / positions.integer(shape.drop_front(index + 1).getProduct());
    coordinates.push_back(
        outer.combine<graph::RemOp>(positions.integer(extent)));
  }
  return positions.wrap(stackAlong(positions.getBuilder(), coordinates, axis));
}

Expr buildNonZero(Expr x, const Count &count) {
  Expr flat = x.flatten().castTo(x.getBuilder().getOpBuilder().getI1Type());
  Expr positions = findSetPositions(flat, count);
  if (positions && x.getRank() == 0)
    return positions.integer(0).broadcast({0, positions.getExtents().front()});
  return unflatten(positions, x.getExtents(), 0);
}

Expr buildCompress(Expr x, int64_t axis, Expr flags, const Count &count) {
  if (!x || !flags.isBool() || flags.getRank() != 1)
    return x.fail("expected a vector of bools as the condition");
  Extent length = min(flags.getExtents().front(), x.getExtents()[axis]);
  flags = flags.wrap(buildSlice(x.getBuilder(), flags, Stretch{0, 0, length}));
  return gather(x, findSetPositions(flags, count), axis);
}

UniqueSlices buildUnique(Expr x, int64_t axis, bool isSorted,
                         const Count &count) {
  graph::Builder &builder = x.getBuilder();
  Type i64 = builder.getOpBuilder().getI64Type();
  auto sort = [&](Expr matrix) {
    return x.wrap(builder.createAs<graph::OrderRowsOp>(i64, matrix));
  };
  Expr rows = x.wrap(moveAxis(builder, x.isBool() ? x.toI64() : x, axis, 0));
  if (!rows)
    return {rows, rows, rows, rows};
  Extent length = rows.getExtents().front();
  rows = rows.reshape({length, rows.getExtents().drop_front().getProduct()});

  // In order, equal rows are a run.
  Expr order = sort(rows), numbers = countUp(x, length);
  Expr previous =
      gather(order, (numbers - 1).combine<graph::MaxOp>(numbers.integer(0)));
  Expr differs =
      buildMaximum(~isEqual(gather(rows, order), gather(rows, previous)), 1);
  Expr startsRun = differs.flatten() | isEqual(numbers, 0);
  Expr starts = findSetPositions(startsRun, count);
  if (!starts)
    return {starts, starts, starts, starts};
  Extent found = starts.getExtents().front();
  Expr bounds =
      x.wrap(builder.concat({starts, starts.integer(length).reshape(1)}, 0));
  Expr counts = x.wrap(sliceAlong(builder, bounds, 0, 1, found)) - starts;
  Expr firsts = gather(order, starts);
  Expr inverse =
      place(countEarlier(startsRun) + startsRun.toI64() - 1, order, length);
  if (!isSorted) {
    Expr byComing = sort(firsts.reshape({found, 1}));
    firsts = gather(firsts, byComing);
    counts = gather(counts, byComing);
    inverse = gather(place(countUp(x, found), byComing, found), inverse);
  }
  return {gather(x, firsts, axis), firsts, counts, inverse};
}

Expr buildSuppression(Expr boxes, Expr scores, Expr limit, Expr maxOverlap,
                      Expr minScore, const Count &count) {
  graph::Builder &builder = boxes.getBuilder();
  limit = limit.toI64().reshape({});
  Expr lists = boxes.wrap(builder.createAs<graph::SuppressBoxesOp>(
      builder.getOpBuilder().getI64Type(), boxes, Value(scores), Value(limit),
      Value(maxOverlap.reshape({})), Value(minScore.reshape({}))));
  if (!lists)
    return lists;
  Extents shape = lists.getExtents();
  if (std::optional<Extents> known = graph::getSizes(limit))
    shape[2] = min(shape[2], max(known->front(), 0));
  lists =
      lists.wrap(buildSlice(builder, lists, Stretch{2, 0, shape[2]})).flatten();
  Expr kept = findSetPositions(lists >= 0, count);
  Expr rows = unflatten(kept / kept.integer(shape[2]), shape.drop_back(), 1);
  return boxes.wrap(
      builder.concat({rows, addAxis(builder, gather(lists, kept), 1)}, 1));
}

} // namespace mlir::precast
