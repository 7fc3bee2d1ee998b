#include "compiler/import/decompose/Axes.h"

#include "dialects/graph/Constants.h"

namespace mlir::precast {

using graph::formatShape;
using graph::getShape;
using graph::Shape;

static constexpr int64_t kMaxTableSize = int64_t(1) << 26;
static constexpr int64_t kMaxUnrolledSteps = 2048;

FailureOr<int64_t> normalizeAxis(int64_t axis, int64_t rank, Location loc) {
  if (axis < -rank || axis >= rank)
    return emitError(loc) << "there is no axis " << axis
                          << " in a tensor of rank " << rank;
  return axis < 0 ? axis + rank : axis;
}

FailureOr<Shape> normalizeAxes(ArrayRef<int64_t> axes, int64_t rank,
                               Location loc) {
  Shape result;
  for (int64_t axis : axes) {
    FailureOr<int64_t> index = normalizeAxis(axis, rank, loc);
    if (failed(index))
      return failure();
    if (llvm::is_contained(result, *index))
      return emitError(loc) << "the axes " << formatShape(axes) << " name axis "
                            << *index << " twice";
    result.push_back(*index);
  }
  return result;
}

std::optional<Extents> completeShape(Extents shape, Extents whole) {
  Extent *open = llvm::find(shape, -1), known = 1;
  if (open == shape.end())
    return shape;
  for (const Extent &extent : shape) {
    if (&extent == open)
      continue;
    if (extent.getMax() < 1)
      return std::nullopt;
    // Dividing by an extent that may be 0 would lose what it multiplies.
    if (Extent *same = llvm::find(whole, extent); same != whole.end())
      *same = 1;
    else
      known = known * extent;
  }
  *open = floorDiv(whole.getProduct(), known);
  return shape;
}

LogicalResult verifyTableShape(ArrayRef<int64_t> shape, Location loc) {
  uint64_t size = 1;
  for (int64_t extent : shape)
    size = llvm::SaturatingMultiply<uint64_t>(size, extent ? extent : 1);
  if (size <= kMaxTableSize)
    return success();
  return emitError(loc) << "this needs a table of shape " << formatShape(shape)
                        << ", but a table has at most " << kMaxTableSize
                        << " entries";
}

LogicalResult verifyStepCount(int64_t steps, Location loc) {
  if (steps <= kMaxUnrolledSteps)
    return success();
  return emitError(loc)
         << "this must be unrolled, and has more than the limit of "
         << kMaxUnrolledSteps << " steps";
}

Value buildIndex(graph::Builder &builder, const Extent &value) {
  return builder.sizes(value, /*shape=*/{});
}

Value buildPositions(graph::Builder &builder, const Extent &count,
                     size_t unitAxes, const Extent &step) {
  int64_t most = std::max<int64_t>(count.getMax(), 0);
  if (failed(verifyTableShape(count.getMax(), builder.getLoc())))
    return nullptr;
  SmallVector<int64_t> values(most);
  for (int64_t index = 0; index < most; ++index)
    values[index] = index * step.getConstant().value_or(1);
  Value positions = builder.slice(builder.indices(values, most), 0, 1, count);
  if (step.varies())
    positions =
        builder.binary<graph::MulOp>(positions, buildIndex(builder, step));
  return builder.reshape(positions,
                         Extents(count).followedBy(Extents(unitAxes, 1)));
}

Value buildTable(graph::Builder &builder, ArrayRef<double> values,
                 ArrayRef<int64_t> shape, Type elementType) {
  auto type = RankedTensorType::get(shape, builder.getOpBuilder().getF64Type());
  ArrayRef bytes(reinterpret_cast<const char *>(values.data()),
                 values.size() * sizeof(double));
  return builder.convert<graph::CastOp>(
      builder.constant(graph::copyToAttr(type, bytes)), elementType);
}

Value buildFilled(graph::Builder &builder, double value, const Extents &shape,
                  Type elementType) {
  return builder.broadcast(
      buildTable(builder, value, /*shape=*/{}, elementType), shape);
}

Extent resolvePosition(const Extent &position, const Extent &extent) {
  return position + isLess(position, 0) * extent;
}

Stretch Stretch::between(int64_t axis, const Extent &extent,
                         const Extent &start, const Extent &end, int64_t step) {
  // No step that is longer than any axis takes more than one element.
  step = std::clamp(step, -graph::kMaxElements, graph::kMaxElements);
  auto resolve = [&](const Extent &bound, int64_t lowest) {
    return max(resolvePosition(min(max(bound, -2 * graph::kMaxElements),
                                   graph::kMaxElements),
                               extent),
               lowest);
  };
  // A start beyond the axis gives no elements, and so may stay a constant.
  Extent first =
      step > 0 ? resolve(start, 0) : min(resolve(start, 0), extent - 1);
  Extent distance = step > 0 ? min(resolve(end, 0), extent) - first
                             : first - resolve(end, -1);
  Extent count = max(ceilDiv(distance, std::abs(step)), 0);
  return {axis, count == 0 ? 0 : first, count, count.getMax() > 1 ? step : 1};
}

Value buildSlice(graph::Builder &builder, Value input,
                 ArrayRef<Stretch> stretches) {
  if (!input)
    return nullptr;
  Extents shape = getExtents(input);
  Shape starts(shape.size(), 0), steps(shape.size(), 1);
  for (const auto &[axis, start, count, step] : stretches)
    if (!start.varies()) {
      shape[axis] = count;
      starts[axis] = count == 0 ? 0 : start.getMax();
      steps[axis] = step;
    }
  input = builder.slice(input, starts, steps, shape);
  for (const auto &[axis, start, count, step] : stretches)
    if (start.varies())
      input = gatherAlong(
          builder, input, axis,
          builder.binary<graph::AddOp>(buildPositions(builder, count, 0, step),
                                       buildIndex(builder, start)));
  return input;
}

Value sliceAlong(graph::Builder &builder, Value input, int64_t axis,
                 const Extent &start, const Extent &count, int64_t step) {
  if (!input)
    return nullptr;
  // A kernel checks this at one size, and generated code at none.
  Extent extent = getExtents(input)[axis];
  if (!start.varies() && step > 0 && (extent.varies() || count.varies())) {
    Extent most = Stretch::between(axis, extent, start, INT64_MAX, step).count;
    if (failed(builder.require(min(count, most), count,
                               "cannot take " + count.str() +
                                   " elements from " + start.str() +
                                   " on, of an axis of " + extent.str())))
      return nullptr;
  }
  return buildSlice(builder, input, Stretch{axis, start, count, step});
}

Value reverseAlong(graph::Builder &builder, Value input, int64_t axis) {
  if (!input || getShape(input)[axis] < 2)
    return input;
  Extent extent = getExtents(input)[axis];
  return sliceAlong(builder, input, axis, extent - 1, extent, -1);
}

Value takeAlong(graph::Builder &builder, Value input, int64_t axis,
                const Extent &index) {
  if (!input)
    return nullptr;
  Extents shape = getExtents(input);
  shape.erase(shape.begin() + axis);
  return builder.reshape(sliceAlong(builder, input, axis, index, 1), shape);
}

Value gatherAlong(graph::Builder &builder, Value input, int64_t axis,
                  ArrayRef<int64_t> indices) {
  int64_t count = indices.size();
  return builder.create<graph::GatherOp>(input, builder.indices(indices, count),
                                         axis);
}

Value gatherAlong(graph::Builder &builder, Value input, int64_t axis,
                  Value indices) {
  return builder.create<graph::GatherOp>(input, indices, axis);
}

Value stackAlong(graph::Builder &builder, ArrayRef<Value> inputs,
                 int64_t axis) {
  auto slices = llvm::map_to_vector(
      inputs, [&](Value input) { return addAxis(builder, input, axis); });
  return builder.concat(slices, axis);
}

Value addAxis(graph::Builder &builder, Value input, int64_t axis) {
  if (!input)
    return nullptr;
  Extents shape(getExtents(input));
  shape.insert(shape.begin() + axis, 1);
  return builder.reshape(input, shape);
}

Value moveAxis(graph::Builder &builder, Value input, int64_t from, int64_t to) {
  if (!input)
    return nullptr;
  auto order = llvm::to_vector(llvm::seq<int64_t>(getShape(input).size()));
  order.erase(order.begin() + from);
  order.insert(order.begin() + to, from);
  return builder.transpose(input, order);
}

FailureOr<int64_t> expectConstant(const Extent &extent, Location loc) {
  if (extent.varies())
    return emitError(loc) << "this needs an extent that does not vary, found "
                          << extent.str();
  return extent.getMax();
}

LogicalResult expectShape(Value value, const Extents &shape, StringRef role,
                          Location loc) {
  if (getExtents(value) == shape)
    return success();
  return emitError(loc) << "expected " << role << " of shape "
                        << formatShape(shape) << ", found "
                        << formatShape(getExtents(value));
}

LogicalResult expectRank(Value value, size_t rank, StringRef role,
                         Location loc) {
  if (getShape(value).size() == rank)
    return success();
  return emitError(loc) << "expected " << role << " of rank " << rank
                        << ", found " << formatShape(getExtents(value));
}

} // namespace mlir::precast
