#include "compiler/import/decompose/Indexing.h"

#include "compiler/import/decompose/Axes.h"
#include "compiler/import/decompose/Expr.h"
#include "dialects/graph/Constants.h"

namespace mlir::precast {

using graph::Comparison;
using graph::formatShape;
using graph::getShape;

static bool isIndexType(Type type) {
  return type.isSignlessInteger(32) || type.isSignlessInteger(64);
}

static Value widenIndices(graph::Builder &builder, Value indices) {
  if (!indices)
    return nullptr;
  if (Type type = graph::getElementType(indices); !isIndexType(type)) {
    emitError(builder.getLoc())
        << "expected indices of int32 or int64, found " << type;
    return nullptr;
  }
  return builder.convert<graph::CastOp>(indices,
                                        builder.getOpBuilder().getI64Type());
}

LogicalResult verifyConstantIndices(Value indices, int64_t extent,
                                    Location loc) {
  Type type = graph::getElementType(indices);
  if (!graph::getConstantAttr(indices) || !isIndexType(type))
    return success();
  FailureOr<graph::ConstantData> data = graph::evaluate(indices);
  if (failed(data))
    return failure();
  auto verifyAll = [&](auto values) -> LogicalResult {
    for (int64_t index : values)
      if (index < -extent || index >= extent)
        return emitError(loc) << "index " << index
                              << " is out of range for an axis of " << extent;
    return success();
  };
  return type.isInteger(64) ? verifyAll(data->getValues<int64_t>())
                            : verifyAll(data->getValues<int32_t>());
}

/// Each index times `stride`. Looking that up, where a product would do, checks
/// the index against its own axis and resolves a negative one.
static Value lookUpOffsets(graph::Builder &builder, Value indices,
                           const Extent &extent, const Extent &stride) {
  if (!indices ||
      failed(verifyConstantIndices(indices, extent.getMax(), builder.getLoc())))
    return nullptr;
  return builder.create<graph::GatherOp>(
      buildPositions(builder, extent, 0, stride), indices, 0);
}

/// Moves negative indices to before the axis, so they cannot count from its
/// end.
static Value spoilNegatives(graph::Builder &builder, Value indices,
                            const Extent &extent) {
  return builder.select(
      builder.compare(Comparison::Less, indices, buildIndex(builder, 0)),
      buildIndex(builder, -1 - extent), indices);
}

Value buildRangeCheck(graph::Builder &builder, Value indices,
                      const Extent &count) {
  indices = spoilNegatives(builder, widenIndices(builder, indices), count);
  return lookUpOffsets(builder, indices, count, 1);
}

/// How many coordinates each entry of `indices` has.
static FailureOr<int64_t> countCoordinates(Value input, Value indices,
                                           int64_t batchAxes, Location loc) {
  Extents shape = getExtents(input), own = getExtents(indices);
  if (batchAxes < 0 || batchAxes >= int64_t(own.size()) ||
      own.back().varies() ||
      own.back().getMax() > int64_t(shape.size()) - batchAxes ||
      shape.take_front(batchAxes) != own.take_front(batchAxes))
    return emitError(loc) << "cannot index " << formatShape(shape) << " by "
                          << formatShape(own) << " with " << batchAxes
                          << " batch axes";
  return own.back().getMax();
}

/// Turns coordinates along `extents` into positions along their product.
static Value flattenCoordinates(graph::Builder &builder, Value indices,
                                const Extents &extents) {
  Extents entries = getExtents(indices).drop_back();
  if (extents.empty())
    return builder.broadcast(buildIndex(builder, 0), entries);
  Value sum;
  for (auto [axis, extent] : llvm::enumerate(extents)) {
    Value offsets = lookUpOffsets(
        builder, takeAlong(builder, indices, int64_t(entries.size()), axis),
        extent, extents.drop_front(axis + 1).getProduct());
    sum = sum ? builder.binary<graph::AddOp>(sum, offsets) : offsets;
    if (!sum)
      return nullptr;
  }
  return sum;
}

Value buildGatherNd(graph::Builder &builder, Value input, Value indices,
                    int64_t batchAxes) {
  FailureOr<int64_t> count =
      countCoordinates(input, indices, batchAxes, builder.getLoc());
  if (failed(count))
    return nullptr;
  Extents shape = getExtents(input);
  Extents extents = shape.slice(batchAxes, *count);
  Extent rows = extents.getProduct();
  Extent batches = shape.take_front(batchAxes).getProduct();

  Value positions = flattenCoordinates(builder, indices, extents);
  if (batches != 1) {
    Extents perBatch(shape.take_front(batchAxes));
    perBatch.resize(getShape(indices).size() - 1, 1);
    positions = builder.binary<graph::AddOp>(
        positions,
        builder.reshape(buildPositions(builder, batches, 0, rows), perBatch));
  }
  Extents flat{batches * rows};
  llvm::append_range(flat, shape.drop_front(batchAxes + *count));
  return gatherAlong(builder, builder.reshape(input, flat), 0, positions);
}

Value buildScatterElements(graph::Builder &builder, Value input, Value indices,
                           Value updates, int64_t axis,
                           ScatterReduction reduction) {
  using graph::Combiner;
  static constexpr Combiner kCombiners[] = {Combiner::Replace, Combiner::Add,
                                            Combiner::Mul,     Combiner::Max,
                                            Combiner::Min,     Combiner::Add};
  if (!input || !indices || !updates ||
      failed(verifyConstantIndices(indices, getShape(input)[axis],
                                   builder.getLoc())))
    return nullptr;
  // Bools have no arithmetic, so they are counted.
  if (Expr flags(builder, input);
      flags.isBool() && reduction != ScatterReduction::Replace)
    return flags
        .wrap(buildScatterElements(builder, flags.toI64(), indices,
                                   flags.wrap(updates).toI64(), axis,
                                   reduction))
        .castTo(flags.getType());
  auto scatter = [&](Value target, Value values) {
    return builder.create<graph::ScatterElementsOp>(
        target, indices, values, axis,
        kCombiners[llvm::to_underlying(reduction)]);
  };
  Value result = scatter(input, updates);
  if (!result || reduction != ScatterReduction::Mean)
    return result;

  Type type = graph::getElementType(input);
  if (!isa<FloatType>(type)) {
    emitError(builder.getLoc()) << "a mean of integers is not supported";
    return nullptr;
  }
  Value counts = scatter(buildFilled(builder, 1, getExtents(input), type),
                         buildFilled(builder, 1, getExtents(updates), type));
  return builder.binary<graph::DivOp>(result, counts);
}

Value buildScatterNd(graph::Builder &builder, Value input, Value indices,
                     Value updates, ScatterReduction reduction) {
  Location loc = builder.getLoc();
  FailureOr<int64_t> count = countCoordinates(input, indices, 0, loc);
  if (failed(count))
    return nullptr;
  Extents extents = getExtents(input).take_front(*count);
  Extents slice = getExtents(input).drop_front(*count);
  Extents expected(getExtents(indices).drop_back());
  Extent entries = expected.getProduct();
  llvm::append_range(expected, slice);
  for (auto [axis, own, wanted] :
       llvm::zip(llvm::seq(expected.size()), getExtents(updates), expected))
    if (own.varies() && wanted.varies())
      updates = builder.conform(updates, axis, wanted);
  if (!updates || failed(expectShape(updates, expected, "updates", loc)))
    return nullptr;

  Extent width = slice.getProduct();
  Value rows = builder.reshape(flattenCoordinates(builder, indices, extents),
                               {entries, 1});
  Value result = buildScatterElements(
      builder, builder.reshape(input, {extents.getProduct(), width}),
      builder.broadcast(rows, {entries, width}),
      builder.reshape(updates, {entries, width}), 0, reduction);
  return builder.reshape(result, getExtents(input));
}

Value buildCacheUpdate(graph::Builder &builder, Value cache, Value update,
                       Value starts, int64_t axis, bool isCircular) {
  Location loc = builder.getLoc();
  Extents shape(getExtents(cache));
  Extent capacity = shape[axis];
  if (failed(expectRank(update, shape.size(), "an update", loc)))
    return nullptr;
  shape[axis] = min(capacity, getExtents(update)[axis]);
  if (failed(expectShape(update, shape, "an update", loc)) ||
      failed(expectShape(starts, shape.front(), "write indices", loc)))
    return nullptr;

  Extents perBatch(shape.size(), 1);
  perBatch.front() = shape.front();
  Value positions = builder.binary<graph::AddOp>(
      builder.reshape(widenIndices(builder, starts), perBatch),
      buildPositions(builder, shape[axis], shape.size() - axis - 1));
  positions = isCircular ? builder.binary<graph::RemOp>(
                               positions, buildIndex(builder, capacity))
                         : spoilNegatives(builder, positions, capacity);
  return buildScatterElements(builder, cache,
                              builder.broadcast(positions, shape), update, axis,
                              ScatterReduction::Replace);
}

Value buildOneHot(graph::Builder &builder, Value indices, const Extent &depth,
                  int64_t axis) {
  if (!indices)
    return nullptr;
  return builder.compare(
      Comparison::Equal, addAxis(builder, widenIndices(builder, indices), axis),
      buildPositions(builder, depth, getShape(indices).size() - axis));
}

Value buildReverseSequences(graph::Builder &builder, Value input, Value lengths,
                            int64_t batchAxis, int64_t timeAxis) {
  Extents shape = getExtents(input);
  if (failed(expectShape(lengths, shape[batchAxis], "sequence lengths",
                         builder.getLoc())))
    return nullptr;
  Extents perBatch(shape.size(), 1);
  perBatch[batchAxis] = shape[batchAxis];
  lengths = builder.reshape(
      buildRangeCheck(builder, lengths, shape[timeAxis] + 1), perBatch);
  if (!lengths)
    return nullptr;
  Value steps =
      buildPositions(builder, shape[timeAxis], shape.size() - timeAxis - 1);
  Value mirrored = builder.binary<graph::SubOp>(
      builder.binary<graph::SubOp>(lengths, buildIndex(builder, 1)), steps);
  Value sources = builder.select(
      builder.compare(Comparison::Less, steps, lengths), mirrored, steps);
  sources = builder.broadcast(sources, shape);
  if (!sources)
    return nullptr;
  return builder.create<graph::GatherElementsOp>(input, sources, timeAxis);
}

Value buildDiagonalNumbers(graph::Builder &builder, const Extent &rows,
                           const Extent &columns) {
  Value columnNumbers = buildPositions(builder, columns);
  if (!columnNumbers)
    return nullptr;
  return builder.binary<graph::SubOp>(columnNumbers,
                                      buildPositions(builder, rows, 1));
}

Value buildTriangle(graph::Builder &builder, Value input, Value diagonal,
                    bool keepUpper) {
  Extents shape = getExtents(input);
  if (shape.size() < 2) {
    emitError(builder.getLoc())
        << "expected matrices, found " << formatShape(shape);
    return nullptr;
  }
  Value lesser = widenIndices(builder, diagonal);
  Value greater = buildDiagonalNumbers(builder, shape.end()[-2], shape.back());
  if (!keepUpper)
    std::swap(lesser, greater);
  return builder.select(
      builder.compare(Comparison::LessEqual, lesser, greater), input,
      buildFilled(builder, 0, /*shape=*/{}, graph::getElementType(input)));
}

} // namespace mlir::precast
