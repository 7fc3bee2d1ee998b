// Ops that read or write where a tensor of indices says.

#include "compiler/import/decompose/Indexing.h"
#include "compiler/import/decompose/Axes.h"
#include "compiler/import/decompose/Reductions.h"
#include "compiler/import/torch/Converter.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/ADT/StringSwitch.h"

namespace mlir::precast::torch {

using graph::Shape;

static Value convertIndexSelect(Node &node) {
  Expr x = node.get();
  return x.apply<graph::GatherOp>(
      node.getBuilder().expandToRank(node.get("index"), 1),
      node.getAxis("dim", x.getRank()));
}

static bool isMask(Value indices) {
  return indices && graph::getElementBytes(graph::getElementType(indices)) == 1;
}

namespace {
/// NumPy's advanced indexing.
struct Selection {
  /// The indexed axes, and then the others.
  Shape order;
  /// Broadcast together, with a last axis for the indexed axes.
  Value coordinates;
  /// Neighbouring indices leave their axes where they were: after this many.
  int64_t axesBefore = 0;

  int64_t getRank() const { return graph::getShape(coordinates).size() - 1; }
  int64_t countIndexed() const { return graph::getShape(coordinates).back(); }
};
} // namespace

static FailureOr<Selection> getSelection(Node &node, Expr x) {
  Selection selection;
  Shape &order = selection.order;
  SmallVector<Value> lists, coordinates;
  for (Value list : node.getTensors("indices")) {
    if (!isMask(list)) {
      lists.push_back(list);
      continue;
    }
    // A mask stands for the coordinates where it is set.
    Value set = buildNonZero(node.wrap(list), node.getCount());
    if (!set)
      return failure();
    for (int64_t axis : llvm::seq(graph::getShape(set).front()))
      lists.push_back(takeAlong(node.getBuilder(), set, 0, axis));
  }
  Expr common = node.wrap(buildIndex(node.getBuilder(), 0));
  for (auto [axis, list] : llvm::enumerate(lists)) {
    if (!list)
      continue;
    order.push_back(axis);
    coordinates.push_back(node.wrap(list).toI64());
    // Only its shape is wanted.
    common = common + node.wrap(coordinates.back());
  }
  if (!common || order.empty() || order.back() >= x.getRank())
    return emitError(node.getLoc(), "the indices do not suit the tensor");
  if (order.back() - order.front() + 1 == int64_t(order.size()))
    selection.axesBefore = order.front();
  for (Value &coordinate : coordinates)
    coordinate = node.wrap(coordinate).broadcast(common.getExtents());
  for (int64_t axis = 0; axis < x.getRank(); ++axis)
    if (!llvm::is_contained(order, axis))
      order.push_back(axis);
  selection.coordinates =
      stackAlong(node.getBuilder(), coordinates, common.getRank());
  if (!selection.coordinates)
    return failure();
  return selection;
}

static Value convertIndex(Node &node) {
  graph::Builder &builder = node.getBuilder();
  Expr x = node.get();
  FailureOr<Selection> selection = getSelection(node, x);
  if (failed(selection))
    return nullptr;
  Value coordinates = selection->coordinates;
  if (selection->countIndexed() == 1)
    return gatherAlong(
        builder, x, selection->order.front(),
        builder.reshape(coordinates,
                        graph::getExtents(coordinates).drop_back()));
  Value result = buildGatherNd(builder, builder.transpose(x, selection->order),
                               coordinates, 0);
  for (int64_t axis = 0; axis < selection->axesBefore; ++axis)
    result = moveAxis(builder, result, selection->getRank() + axis, axis);
  return result;
}

/// `x[:, mask] = value`, whose size does not matter if there is one value.
static Value putUnderMask(Node &node, Expr x, Expr mask, int64_t axis) {
  Expr value = node.getPromoted("values");
  Extents shape(mask.getExtents());
  shape.resize(std::max(x.getRank() - axis, mask.getRank()), 1);
  value = value.reshape({});
  return select(
      mask.reshape(shape).castTo(node.getBuilder().getOpBuilder().getI1Type()),
      node.getInt("accumulate", 0) ? x + value : value, x);
}

/// `x`, with the slices at `indices` along `axis` updated. It moves nothing
/// else, so a cache stays in place.
static Value putSlices(Expr x, int64_t axis, Expr indices, Expr updates,
                       ScatterReduction reduction) {
  Extents shape = x.getExtents(), column(x.getRank() - axis, 1);
  shape[axis] = column.front() = indices.getExtents().getProduct();
  return buildScatterElements(x.getBuilder(), x,
                              indices.reshape(column).broadcast(shape),
                              updates.reshape(shape), axis, reduction);
}

static Value convertIndexPut(Node &node) {
  graph::Builder &builder = node.getBuilder();
  Expr x = node.get(), values = node.getPromoted("values");
  SmallVector<Value> lists = node.getTensors("indices");
  if (!lists.empty() && isMask(lists.back()) &&
      llvm::count(lists, Value()) + 1 == int64_t(lists.size()) &&
      values.getExtents().getProduct() == 1)
    return putUnderMask(node, x, x.wrap(lists.back()), lists.size() - 1);

  FailureOr<Selection> selection = getSelection(node, x);
  if (failed(selection))
    return nullptr;
  Extents shape;
  for (int64_t axis :
       ArrayRef(selection->order).drop_front(selection->countIndexed()))
    shape.push_back(x.getExtents()[axis]);
  Extents entries = graph::getExtents(selection->coordinates).drop_back();
  shape.insert(shape.begin() + selection->axesBefore, entries.begin(),
               entries.end());
  ScatterReduction reduction = node.getInt("accumulate", 0)
                                   ? ScatterReduction::Add
                                   : ScatterReduction::Replace;
  if (selection->countIndexed() == 1)
    return putSlices(x, selection->order.front(),
                     x.wrap(selection->coordinates), values.broadcast(shape),
                     reduction);
  Value updates = values.broadcast(shape);
  for (int64_t axis = selection->axesBefore - 1; axis >= 0; --axis)
    updates = moveAxis(builder, updates, axis, selection->getRank() + axis);
  if (!updates)
    return nullptr;
  return builder.transpose(
      buildScatterNd(builder, builder.transpose(x, selection->order),
                     selection->coordinates, updates, reduction),
      invertPermutationVector(selection->order));
}

static std::optional<ScatterReduction> findReduction(StringRef name) {
  return llvm::StringSwitch<std::optional<ScatterReduction>>(name)
      .Case("", ScatterReduction::Replace)
      .Cases({"add", "sum"}, ScatterReduction::Add)
      .Cases({"multiply", "prod"}, ScatterReduction::Mul)
      .Case("amax", ScatterReduction::Max)
      .Case("amin", ScatterReduction::Min)
      .Case("mean", ScatterReduction::Mean)
      .Default(std::nullopt);
}

static Value scatter(Node &node, StringRef reductionName) {
  graph::Builder &builder = node.getBuilder();
  Expr x = node.get(), indices = node.get("index");
  int64_t axis = node.getAxis("dim", x.getRank());
  std::optional<ScatterReduction> reduction = findReduction(reductionName);
  if (node.hasFailed() || !reduction)
    return node.fail("the reduction \"" + reductionName +
                     "\" is not supported");
  // The source may be larger than the indices.
  Expr updates =
      node.has("src")
          ? x.wrap(builder.slice(node.get("src"), Shape(indices.getRank(), 0),
                                 Shape(indices.getRank(), 1),
                                 indices.getExtents()))
          : node.getPromoted("value").broadcast(indices.getExtents());
  auto apply = [&](Expr target, Expr values, ScatterReduction how) {
    return x.wrap(buildScatterElements(builder, target, indices,
                                       values.broadcast(indices.getExtents()),
                                       axis, how));
  };
  if (node.getInt("include_self", 1))
    return apply(x, updates, *reduction);

  // What was there gives way to a value that changes nothing.
  if (reduction == ScatterReduction::Max || reduction == ScatterReduction::Min)
    return apply(apply(x, updates, ScatterReduction::Replace), updates,
                 *reduction);
  x = apply(x, x.scalar(reduction == ScatterReduction::Mul),
            ScatterReduction::Replace);
  if (reduction != ScatterReduction::Mean)
    return apply(x, updates, *reduction);
  if (!x.isFloat())
    return node.fail("a mean of integers is not supported");
  Expr counts = apply(x.scalar(0).broadcast(x.getExtents()), x.scalar(1),
                      ScatterReduction::Add);
  return apply(x, updates, ScatterReduction::Add) / counts.clamp(1, INFINITY);
}

/// index_add, index_copy and index_fill.
template <ScatterReduction Reduction>
static Value convertIndexUpdate(Node &node) {
  Expr x = node.get(), indices = node.get("index");
  int64_t axis = node.getAxis("dim", x.getRank());
  if (node.hasFailed())
    return nullptr;
  Extents shape(x.getExtents());
  shape[axis] = indices.getExtents().getProduct();
  Expr updates = node.getPromoted(node.has("source") ? "source" : "value");
  if (node.has("alpha"))
    updates = updates * node.getPromoted("alpha");
  return putSlices(x, axis, indices, updates.broadcast(shape), Reduction);
}

/// The set positions of the mask take the source's elements, in order.
static Value convertMaskedScatter(Node &node) {
  Expr x = node.get(), source = node.get("source");
  Expr mask = node.get("mask").broadcast(x.getExtents());
  Expr flags = mask.reshape(x.getExtents().getProduct()).toI64();
  if (!flags || source.getExtents().getProduct() == 0)
    return x;
  // The other positions take a zero before the source, which may be empty.
  graph::Builder &builder = node.getBuilder();
  Value padded =
      builder.concat({source.scalar(0).reshape(1), source.flatten()}, 0);
  Expr positions =
      buildCumSum(flags, 0, {/*isExclusive=*/false, /*isReversed=*/false}) *
      flags;
  Value picked =
      gatherAlong(builder, padded, 0, Value(positions.reshape(x.getExtents())));
  return select(mask, x.wrap(picked), x);
}

static Value convertTakeAlong(Node &node) {
  Expr x = node.get(), indices = node.get("indices");
  if (!node.has("dim")) {
    x = x.flatten();
    indices = indices.flatten();
  }
  int64_t axis = node.getAxis("dim", x.getRank(), 0);
  if (node.hasFailed() || indices.getRank() != x.getRank())
    return node.fail("the indices must have the rank of the tensor");
  Extents shape(x.getExtents());
  for (auto [extent, other] : llvm::zip(shape, indices.getExtents()))
    extent = extent == 1 ? other : extent;
  shape[axis] = x.getExtents()[axis];
  x = x.broadcast(shape);
  shape[axis] = indices.getExtents()[axis];
  return x.apply<graph::GatherElementsOp>(Value(indices.broadcast(shape)),
                                          axis);
}

static Value convertOneHot(Node &node) {
  Expr labels = node.get();
  int64_t depth = node.getInt("num_classes", -1);
  if (depth < 0)
    return node.fail("without num_classes its size depends on the data");
  Value checked = buildRangeCheck(node.getBuilder(), labels, depth);
  return checked
             ? buildOneHot(node.getBuilder(), checked, depth, labels.getRank())
             : nullptr;
}

static Value convertIsIn(Node &node) {
  Expr elements = node.get("elements"), tests = node.get("test_elements");
  bool isReal = elements.isFloat() || tests.isFloat();
  auto widen = [&](Expr x) { return isReal ? x.toF64() : x.toI64(); };
  int64_t last = elements.getRank();
  Expr matches =
      isEqual(widen(node.wrap(addAxis(node.getBuilder(), elements, last))),
              widen(tests.flatten()));
  Expr found = dropAxes(buildMaximum(matches, last), last);
  return node.getInt("invert", 0) ? ~found : found;
}

ArrayRef<Converter> getIndexingConverters() {
  static const Converter rows[] = {
      {"index _unsafe_index", "self indices", convertIndex},
      {"index_put _unsafe_index_put", "self indices values accumulate",
       convertIndexPut},
      {"index_select", "self dim index", convertIndexSelect},
      {"gather", "self dim index sparse_grad",
       [](Node &node) -> Value {
         return node.get().apply<graph::GatherElementsOp>(
             node.get("index"), node.getAxis("dim", node.get().getRank()));
       }},
      // The other arguments bear only on training.
      {"embedding", "weight indices padding_idx scale_grad_by_freq sparse",
       [](Node &node) -> Value {
         return node.get("weight").apply<graph::GatherOp>(node.get("indices"),
                                                          0);
       }},
      {"scatter scatter_reduce", "self dim index src value reduce include_self",
       [](Node &node) { return scatter(node, node.getString("reduce", "")); }},
      {"scatter_add", "self dim index src",
       [](Node &node) { return scatter(node, "add"); }},
      {"index_add", "self dim index source alpha",
       convertIndexUpdate<ScatterReduction::Add>},
      {"index_copy index_fill", "self dim index source value",
       convertIndexUpdate<ScatterReduction::Replace>},
      {"masked_scatter", "self mask source", convertMaskedScatter},
      {"take_along_dim", "self indices dim", convertTakeAlong},
      {"one_hot", "self num_classes", convertOneHot},
      {"isin", "elements test_elements assume_unique invert", convertIsIn},
  };
  return rows;
}

} // namespace mlir::precast::torch
