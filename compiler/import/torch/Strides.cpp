#include "compiler/import/torch/Strides.h"

#include "compiler/import/decompose/Axes.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

namespace mlir::precast::torch {

using graph::getShape;
using graph::Shape;

std::optional<Shape> Layout::findDenseOrder() const {
  if (shape.size() != strides.size() || !graph::isValidShape(shape))
    return std::nullopt;
  auto order = llvm::to_vector<4>(llvm::seq<int64_t>(shape.size()));
  llvm::sort(order, [&](int64_t lhs, int64_t rhs) {
    return std::pair(strides[lhs], rhs) > std::pair(strides[rhs], lhs);
  });
  int64_t expected = 1;
  for (int64_t axis : llvm::reverse(order)) {
    if (shape[axis] != 1 && strides[axis] != expected)
      return std::nullopt;
    expected *= shape[axis];
  }
  return order;
}

/// Extents and strides, without axes of extent 1, and with those merged that
/// continue each other.
static SmallVector<std::pair<uint64_t, uint64_t>>
getRuns(const Layout &layout) {
  SmallVector<std::pair<uint64_t, uint64_t>> runs;
  for (auto [extent, stride] : llvm::zip(layout.shape, layout.strides)) {
    if (extent == 1)
      continue;
    if (!runs.empty() && runs.back().second == uint64_t(stride) * extent)
      runs.back() = {runs.back().first * extent, stride};
    else
      runs.emplace_back(extent, stride);
  }
  return runs;
}

bool Layout::walksLike(const Layout &other) const {
  return offset == other.offset && getRuns(*this) == getRuns(other);
}

static LogicalResult verifyWithin(const Layout &view, int64_t storageCount,
                                  Location loc) {
  bool isValid = graph::isValidShape(view.shape) &&
                 view.shape.size() == view.strides.size() && view.offset >= 0;
  uint64_t last = view.offset;
  for (auto [extent, stride] : llvm::zip(view.shape, view.strides))
    last = llvm::SaturatingMultiplyAdd<uint64_t>(extent - 1, stride, last);
  if (isValid && (llvm::is_contained(view.shape, 0) ||
                  last < static_cast<uint64_t>(storageCount)))
    return success();
  return emitError(loc) << "a tensor of shape "
                        << graph::formatShape(view.shape) << " and strides "
                        << graph::formatShape(view.strides)
                        << " reaches outside its storage";
}

template <typename View>
static Value buildOffsets(graph::Builder &builder, const View &view) {
  Value offsets = buildIndex(builder, view.offset);
  for (auto [axis, extent] : llvm::enumerate(view.shape))
    offsets = builder.binary<graph::AddOp>(
        offsets, buildPositions(builder, extent, view.shape.size() - 1 - axis,
                                view.strides[axis]));
  return offsets;
}

Value buildStridedView(graph::Builder &builder, Value storage,
                       const Layout &view) {
  if (!storage ||
      failed(verifyWithin(view, getShape(storage)[0], builder.getLoc())))
    return nullptr;
  int64_t count = llvm::product_of(view.shape);
  if (count == 0)
    return builder.reshape(sliceAlong(builder, storage, 0, 0, 0), view.shape);
  if (std::optional<Shape> order = view.findDenseOrder())
    return builder.transpose(
        builder.reshape(sliceAlong(builder, storage, 0, view.offset, count),
                        applyPermutation(view.shape, *order)),
        invertPermutationVector(*order));
  return gatherAlong(builder, storage, 0, buildOffsets(builder, view));
}

/// `input`, with the box at `starts` replaced by `update`, which fits there.
static Value replaceBox(graph::Builder &builder, Value input,
                        ArrayRef<int64_t> starts, Value update) {
  if (!input || !update)
    return nullptr;
  ArrayRef<int64_t> shape = getShape(input);
  Shape origin(starts), steps(shape.size(), 1);
  for (size_t axis = 0; update && axis < shape.size(); ++axis) {
    Shape box(getShape(update));
    auto takeMargin = [&](int64_t begin, int64_t end) {
      origin[axis] = begin;
      box[axis] = end - begin;
      return builder.slice(input, origin, steps, box);
    };
    int64_t end = starts[axis] + box[axis];
    SmallVector<Value, 3> parts;
    if (starts[axis] > 0)
      parts.push_back(takeMargin(0, starts[axis]));
    parts.push_back(update);
    if (end < shape[axis])
      parts.push_back(takeMargin(end, shape[axis]));
    update = builder.concat(parts, axis);
    origin[axis] = 0;
  }
  return update;
}

namespace {
struct Box {
  Shape starts;
  Shape shape;
};
} // namespace

/// What a view that only slices and selects covers of a dense tensor.
static std::optional<Box> findBox(const Layout &whole, const Layout &view) {
  Box box;
  SmallVector<std::pair<uint64_t, uint64_t>> matched;
  for (auto [extent, stride] : llvm::zip(view.shape, view.strides))
    if (extent != 1)
      matched.emplace_back(extent, stride);
  ArrayRef<std::pair<uint64_t, uint64_t>> rest = matched;
  for (auto [extent, stride] : llvm::zip(whole.shape, whole.strides)) {
    bool isSpanned =
        extent != 1 && !rest.empty() && rest.front().second == uint64_t(stride);
    box.starts.push_back(extent == 1 ? 0 : view.offset / stride % extent);
    box.shape.push_back(isSpanned ? rest.consume_front().first : 1);
    if (box.starts.back() + box.shape.back() > extent)
      return std::nullopt;
  }
  return rest.empty() ? std::optional(box) : std::nullopt;
}

/// The order of a tensor's axes in its storage.
static FailureOr<Shape> findOrder(const Layout &layout, bool hasItsShape,
                                  Location loc) {
  std::optional<Shape> order = layout.findDenseOrder();
  if (!order || layout.offset != 0 || !hasItsShape)
    return emitError(loc)
           << "cannot follow the strides of a tensor that is not "
              "dense from the start of its storage";
  return *order;
}

static FailureOr<Shape> checkView(Value whole, const Layout &layout,
                                  const Layout &view, Location loc) {
  FailureOr<Shape> order =
      findOrder(layout, getShape(whole) == ArrayRef(layout.shape), loc);
  if (failed(order) ||
      failed(verifyWithin(view, llvm::product_of(layout.shape), loc)))
    return failure();
  return order;
}

Value readView(graph::Builder &builder, Value whole, const Layout &layout,
               const Layout &view) {
  FailureOr<Shape> order = checkView(whole, layout, view, builder.getLoc());
  if (failed(order))
    return nullptr;
  if (!llvm::is_contained(view.shape, 0))
    if (std::optional<Box> box = findBox(layout, view))
      return builder.reshape(builder.slice(whole, box->starts,
                                           Shape(order->size(), 1), box->shape),
                             view.shape);
  return buildStridedView(builder,
                          builder.reshape(builder.transpose(whole, *order),
                                          llvm::product_of(layout.shape)),
                          view);
}

Value writeView(graph::Builder &builder, Value whole, const Layout &layout,
                const Layout &view, Value update) {
  FailureOr<Shape> order = checkView(whole, layout, view, builder.getLoc());
  if (failed(order))
    return nullptr;
  int64_t count = llvm::product_of(view.shape);
  if (count == 0)
    return whole;
  if (std::optional<Box> box = findBox(layout, view))
    return replaceBox(builder, whole, box->starts,
                      builder.reshape(update, box->shape));

  Value storage = builder.reshape(builder.transpose(whole, *order),
                                  llvm::product_of(layout.shape));
  if (std::optional<Shape> own = view.findDenseOrder()) {
    storage =
        replaceBox(builder, storage, view.offset,
                   builder.reshape(builder.transpose(update, *own), count));
  } else {
    storage = builder.create<graph::ScatterElementsOp>(
        storage, builder.reshape(buildOffsets(builder, view), count),
        builder.reshape(update, count), 0, graph::Combiner::Replace);
  }
  return buildStridedView(builder, storage, layout);
}

Value readView(graph::Builder &builder, Value whole, const Layout &layout,
               const VaryingView &view) {
  FailureOr<Shape> order = findOrder(
      layout, getShape(whole).size() == layout.shape.size(), builder.getLoc());
  if (failed(order))
    return nullptr;
  Value storage = builder.reshape(builder.transpose(whole, *order),
                                  getExtents(whole).getProduct());
  return storage ? gatherAlong(builder, storage, 0, buildOffsets(builder, view))
                 : nullptr;
}

Value writeView(graph::Builder &builder, Value whole, const Layout &layout,
                const VaryingView &view, Value update) {
  FailureOr<Shape> order = findOrder(
      layout, getShape(whole).size() == layout.shape.size(), builder.getLoc());
  Value stored = succeeded(order) ? builder.transpose(whole, *order) : nullptr;
  if (!stored)
    return nullptr;
  Extent count = view.shape.getProduct();
  Value storage = builder.create<graph::ScatterElementsOp>(
      builder.reshape(stored, getExtents(stored).getProduct()),
      builder.reshape(buildOffsets(builder, view), count),
      builder.reshape(update, count), 0, graph::Combiner::Replace);
  return builder.transpose(builder.reshape(storage, getExtents(stored)),
                           invertPermutationVector(*order));
}

} // namespace mlir::precast::torch
