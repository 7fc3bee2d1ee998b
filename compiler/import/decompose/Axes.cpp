#include "compiler/import/decompose/Axes.h"

#include "dialects/graph/Constants.h"

namespace mlir::precast {

using graph::formatShape;
using graph::getShape;
using graph::Shape;

static constexpr int64_t kMaxTableSize = int64_t(1) << 26;
static constexpr int64_t kMaxUnrolledSteps = 2048;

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

Value buildIndex(graph::Builder &builder, int64_t value) {
  return builder.indices(value, /*shape=*/{});
}

Value buildPositions(graph::Builder &builder, int64_t count, size_t unitAxes,
                     int64_t step) {
  if (failed(verifyTableShape(count, builder.getLoc())))
    return nullptr;
  SmallVector<int64_t> values(count);
  for (int64_t index = 0; index < count; ++index)
    values[index] = index * step;
  Shape shape(unitAxes + 1, 1);
  shape.front() = count;
  return builder.reshape(builder.indices(values, count), shape);
}

Value buildTable(graph::Builder &builder, ArrayRef<double> values,
                 ArrayRef<int64_t> shape, Type elementType) {
  auto type = RankedTensorType::get(shape, builder.getOpBuilder().getF64Type());
  ArrayRef bytes(reinterpret_cast<const char *>(values.data()),
                 values.size() * sizeof(double));
  return builder.convert<graph::CastOp>(
      builder.constant(graph::copyToAttr(type, bytes)), elementType);
}

Value buildFilled(graph::Builder &builder, double value,
                  ArrayRef<int64_t> shape, Type elementType) {
  return builder.broadcast(
      buildTable(builder, value, /*shape=*/{}, elementType), shape);
}

Value sliceAlong(graph::Builder &builder, Value input, int64_t axis,
                 int64_t start, int64_t count, int64_t step) {
  if (!input)
    return nullptr;
  Shape shape(getShape(input));
  Shape starts(shape.size(), 0), steps(shape.size(), 1);
  shape[axis] = count;
  starts[axis] = count == 0 ? 0 : start;
  steps[axis] = step;
  return builder.slice(input, starts, steps, shape);
}

Value takeAlong(graph::Builder &builder, Value input, int64_t axis,
                int64_t index) {
  if (!input)
    return nullptr;
  Shape shape(getShape(input));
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
  return indices ? builder.create<graph::GatherOp>(input, indices, axis)
                 : nullptr;
}

Value joinAlong(graph::Builder &builder, ArrayRef<Value> inputs, int64_t axis) {
  return llvm::is_contained(inputs, Value()) ? nullptr
                                             : builder.concat(inputs, axis);
}

Value stackAlong(graph::Builder &builder, ArrayRef<Value> inputs,
                 int64_t axis) {
  auto slices = llvm::map_to_vector(
      inputs, [&](Value input) { return addAxis(builder, input, axis); });
  return joinAlong(builder, slices, axis);
}

Value addAxis(graph::Builder &builder, Value input, int64_t axis) {
  if (!input)
    return nullptr;
  Shape shape(getShape(input));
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

LogicalResult expectShape(Value value, ArrayRef<int64_t> shape, StringRef role,
                          Location loc) {
  if (getShape(value) == shape)
    return success();
  return emitError(loc) << "expected " << role << " of shape "
                        << formatShape(shape) << ", found "
                        << formatShape(getShape(value));
}

LogicalResult expectRank(Value value, size_t rank, StringRef role,
                         Location loc) {
  if (getShape(value).size() == rank)
    return success();
  return emitError(loc) << "expected " << role << " of rank " << rank
                        << ", found " << formatShape(getShape(value));
}

} // namespace mlir::precast
