// Views, and writes through them.

#include "compiler/import/decompose/Axes.h"
#include "compiler/import/decompose/Indexing.h"
#include "compiler/import/decompose/Quantization.h"
#include "compiler/import/decompose/Rearrangement.h"
#include "compiler/import/torch/Converter.h"
#include "dialects/graph/Constants.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

namespace mlir::precast::torch {

using graph::Shape;

static Value convertIdentity(Node &node) { return node.get(); }

/// A matrix of int8 weights that is converted to floats keeps its size, as an
/// encoding whose scale is one.
static Value convertTo(Node &node) {
  Expr x = node.get();
  if (x.getRank() == 2 && x.getType().isSignlessInteger(8) &&
      graph::getConstantAttr(x) && node.getResultType().isF32())
    return buildDequantize(node.getBuilder(), x,
                           {node.getBuilder().constant(1.0f, {}), nullptr});
  return x.castTo(node.getRecordedType());
}

/// A shape that cannot be completed keeps its -1, for the builder to refuse.
static Extents complete(const Extents &shape, const Extents &whole) {
  return completeShape(shape, whole).value_or(shape);
}

static Value convertReshape(Node &node) {
  Expr x = node.get();
  if (node.has("dtype"))
    return node.fail("a view as another type is not supported");
  if (node.has("other"))
    return x.reshape(node.get("other").getExtents());
  return x.reshape(complete(node.getSizes(node.has("size") ? "size" : "shape"),
                            x.getExtents()));
}

/// Replaces the axes from `first` to `last` by `extents`.
static Value regroup(Node &node, Expr x, int64_t first, int64_t last,
                     const Extents &extents) {
  if (node.hasFailed() || first > last)
    return node.fail("the axes are out of order");
  Extents shape = x.getExtents();
  return x.reshape(
      shape.take_front(first)
          .followedBy(complete(extents, shape.slice(first, last - first + 1)))
          .followedBy(shape.drop_front(last + 1)));
}

static Value convertFlatten(Node &node) {
  Expr x = node.wrap(node.getBuilder().expandToRank(node.get(), 1));
  return regroup(node, x, node.getAxis("start_dim", x.getRank(), 0),
                 node.getAxis("end_dim", x.getRank(), -1), {-1});
}

static Value convertUnflatten(Node &node) {
  Expr x = node.get();
  int64_t axis = node.getAxis("dim", x.getRank());
  return regroup(node, x, axis, axis, node.getSizes("sizes"));
}

static Value convertSqueeze(Node &node) {
  Expr x = node.get();
  Shape named = node.getInts("dim");
  Extents shape;
  for (auto [axis, extent] : llvm::enumerate(x.getExtents())) {
    bool mayGo = !node.has("dim") || llvm::is_contained(named, int64_t(axis)) ||
                 llvm::is_contained(named, int64_t(axis) - x.getRank());
    if (mayGo && extent == 1)
      continue;
    // The exporter kept the axis, and PyTorch would drop it at a length of 1.
    if (mayGo &&
        failed(node.getBuilder().require(
            isEqual(extent, 1), 0,
            extent.str() + " cannot be 1, since the rank would change")))
      return nullptr;
    shape.push_back(extent);
  }
  return x.reshape(shape);
}

static Value convertUnsqueeze(Node &node) {
  Expr x = node.get();
  return addAxis(node.getBuilder(), x, node.getAxis("dim", x.getRank() + 1));
}

static Value convertPermute(Node &node) {
  Expr x = node.get();
  return node.getBuilder().transpose(x, node.getAxes("dims", x.getRank()));
}

static Value convertReverseAxes(Node &node) {
  Expr x = node.get();
  return node.getBuilder().transpose(
      x, llvm::to_vector(llvm::reverse(llvm::seq(x.getRank()))));
}

static Value convertMoveAxes(Node &node) {
  Expr x = node.get();
  Shape sources = node.getAxes("source", x.getRank());
  Shape order(x.getRank(), -1);
  for (auto [from, to] :
       llvm::zip(sources, node.getAxes("destination", x.getRank())))
    order[to] = from;
  for (int64_t axis = 0; axis < x.getRank(); ++axis)
    if (!llvm::is_contained(order, axis))
      *llvm::find(order, -1) = axis;
  return node.getBuilder().transpose(x, order);
}

static Value convertTranspose(Node &node) {
  Expr x = node.get();
  if (x.getRank() < 2)
    return x;
  auto order = llvm::to_vector(llvm::seq(x.getRank()));
  std::swap(order[node.getAxis(node.has("axis0") ? "axis0" : "dim0",
                               x.getRank(), -2)],
            order[node.getAxis(node.has("axis1") ? "axis1" : "dim1",
                               x.getRank(), -1)]);
  return node.getBuilder().transpose(x, order);
}

static Value convertExpand(Node &node) {
  Extents shape = node.has("other") ? node.get("other").getExtents()
                                    : node.getSizes("size");
  llvm::replace(shape, Extent(-1), Extent(1));
  return buildExpand(node.getBuilder(), node.get(), shape);
}

static Value convertAsStrided(Node &node) {
  std::optional<Layout> layout =
      node.getScope().getLayout(node.getTensorName("self"));
  if (!layout)
    return node.fail("the strides of its input are not known");
  return readView(node.getBuilder(), node.get(), *layout,
                  Layout{node.getInts("size"), node.getInts("stride"),
                         node.getInt("storage_offset", 0)});
}

/// Windows along an axis, whose elements make a new last axis.
static Value convertUnfold(Node &node) {
  graph::Builder &builder = node.getBuilder();
  Expr x = node.get();
  int64_t axis = node.getAxis("dimension", x.getRank());
  int64_t size = node.getInt("size"), step = node.getInt("step");
  if (node.hasFailed() || step < 1 || size < 0 || size > x.getShape()[axis])
    return node.fail("the windows do not fit the axis");
  Expr starts = x.wrap(buildPositions(
      builder, floorDiv(x.getExtents()[axis] - size, step) + 1, 1, step));
  Value windows = gatherAlong(
      builder, x, axis, Value(starts + x.wrap(buildPositions(builder, size))));
  return moveAxis(builder, windows, axis + 1, x.getRank());
}

static Value convertDiagonal(Node &node) {
  graph::Builder &builder = node.getBuilder();
  Expr x = node.get();
  int64_t first = node.getAxis("dim1", x.getRank(), 0),
          second = node.getAxis("dim2", x.getRank(), 1);
  if (node.hasFailed() || first == second)
    return node.fail("expected two axes");
  int64_t rows = x.getShape()[first], columns = x.getShape()[second];
  int64_t offset = std::clamp(node.getInt("offset", 0), -rows, columns);
  int64_t row = std::max<int64_t>(-offset, 0),
          column = std::max<int64_t>(offset, 0);
  Shape order, shape;
  for (int64_t axis = 0; axis < x.getRank(); ++axis)
    if (axis != first && axis != second) {
      order.push_back(axis);
      shape.push_back(x.getShape()[axis]);
    }
  order.append({first, second});
  shape.push_back(rows * columns);
  return sliceAlong(builder,
                    builder.reshape(builder.transpose(x, order), shape),
                    shape.size() - 1, row * columns + column,
                    std::min(rows - row, columns - column), columns + 1);
}

static Stretch getStretch(Node &node, Expr x) {
  int64_t axis = node.getAxis("dim", x.getRank(), 0);
  int64_t step = node.getInt("step", 1);
  if (node.hasFailed() || step < 1) {
    node.fail("the step must be positive");
    return {};
  }
  Stretch stretch =
      Stretch::between(axis, x.getExtents()[axis], node.getSize("start", 0),
                       node.getSize("end", INT64_MAX), step);
  if (node.has("length"))
    stretch.count = node.getSize("length");
  return stretch;
}

/// The start may be known only at run time, if the length is known before.
static Value convertSlice(Node &node) {
  graph::Builder &builder = node.getBuilder();
  Expr x = node.get();
  if (std::optional<Extents> shape = node.getResultShape();
      shape && int64_t(shape->size()) == x.getRank() &&
      node.isVariable("start")) {
    int64_t axis = node.getAxis("dim", x.getRank(), 0);
    if (node.hasFailed())
      return nullptr;
    Expr steps = x.wrap(buildPositions(builder, (*shape)[axis])) *
                 node.getInt("step", 1);
    return gatherAlong(builder, x, axis,
                       Value(steps + node.get("start").toI64()));
  }
  auto [axis, start, count, step] = getStretch(node, x);
  return node.hasFailed() ? nullptr
                          : sliceAlong(builder, x, axis, start, count, step);
}

static Value convertSelect(Node &node) {
  Expr x = node.get();
  int64_t axis = node.getAxis("dim", x.getRank());
  if (node.isVariable("index"))
    return x.apply<graph::GatherOp>(node.get("index"), axis);
  Extent index = node.getSize("index");
  if (node.hasFailed())
    return nullptr;
  return takeAlong(node.getBuilder(), x, axis,
                   resolvePosition(index, x.getExtents()[axis]));
}

static Value replaceStretch(Node &node, Expr x, const Stretch &stretch,
                            Value update) {
  if (!update || node.hasFailed())
    return nullptr;
  if (graph::varies(x) || stretch.start.varies() || stretch.count.varies()) {
    Expr places =
        x.wrap(buildPositions(node.getBuilder(), stretch.count,
                              x.getRank() - stretch.axis - 1, stretch.step));
    Extents part = x.getExtents();
    part[stretch.axis] = stretch.count;
    return buildScatterElements(
        node.getBuilder(), x,
        (places + places.integer(stretch.start)).broadcast(part),
        node.wrap(update).castTo(x.getType()).broadcast(part), stretch.axis,
        ScatterReduction::Replace);
  }
  Shape shape(x.getShape());
  Layout whole{shape, Shape(computeStrides(shape))}, view = whole;
  view.shape[stretch.axis] = stretch.count.getMax();
  view.offset = stretch.start.getMax() * view.strides[stretch.axis];
  view.strides[stretch.axis] *= stretch.step;
  update = node.wrap(update).castTo(x.getType()).broadcast(view.shape);
  return update ? writeView(node.getBuilder(), x, whole, view, update)
                : nullptr;
}

static Value convertSelectScatter(Node &node) {
  Expr x = node.get();
  int64_t axis = node.getAxis("dim", x.getRank()), index = node.getInt("index");
  Expr update = node.get("src");
  if (node.hasFailed() || update.getRank() != x.getRank() - 1 ||
      index < -x.getShape()[axis] || index >= x.getShape()[axis])
    return node.fail("the index or the source does not suit the tensor");
  return replaceStretch(node, x,
                        {axis, resolvePosition(index, x.getExtents()[axis]), 1},
                        addAxis(node.getBuilder(), update, axis));
}

static Value convertTensorSplit(Node &node) {
  Expr x = node.get();
  int64_t axis = node.getAxis("dim", x.getRank(), 0),
          count = node.countResults();
  Shape ends = node.getInts("indices");
  if (node.hasFailed())
    return nullptr;
  int64_t extent = x.getShape()[axis], start = 0;
  ends.resize(count, extent);
  SmallVector<Value> parts;
  for (auto [index, given] : llvm::enumerate(ends)) {
    int64_t end =
        node.has("sections")
            ? start + extent / count + (int64_t(index) < extent % count)
            : std::clamp<int64_t>(given < 0 ? given + extent : given, 0,
                                  extent);
    parts.push_back(sliceAlong(node.getBuilder(), x, axis, start,
                               std::max<int64_t>(end - start, 0)));
    start = end;
  }
  return node.giveAll(parts);
}

/// split, split_with_sizes, chunk and unbind.
static Value convertSplit(Node &node) {
  Expr x = node.get();
  int64_t axis = node.getAxis("dim", x.getRank(), 0);
  if (node.hasFailed())
    return nullptr;
  Extent extent = x.getExtents()[axis], start;
  Extent size =
      node.has("chunks")
          ? ceilDiv(extent, std::max<int64_t>(node.getInt("chunks"), 1))
          : node.getSize("split_size", 1);
  Extents sizes = node.getSizes("split_sizes");
  bool unbinds = !node.has("chunks") && !node.has("split_size") &&
                 !node.has("split_sizes");
  SmallVector<Value> parts;
  for (size_t count = node.countResults(); count > 0; --count) {
    Extent length = parts.size() < sizes.size() ? sizes[parts.size()]
                                                : min(size, extent - start);
    parts.push_back(
        unbinds ? takeAlong(node.getBuilder(), x, axis, start)
                : sliceAlong(node.getBuilder(), x, axis, start, length));
    if (!parts.back())
      return nullptr;
    start = start + length;
  }
  return node.giveAll(parts);
}

ArrayRef<Converter> getViewConverters() {
  constexpr Aliasing view = Aliasing::View;
  constexpr Aliasing mayView = Aliasing::ViewIfPossible;
  static const Converter rows[] = {
      {"clone lift_fresh_copy", "self", convertIdentity},
      {"_to_copy", "self", convertTo},
      {"to type_as", "self other", convertTo, mayView},
      {"contiguous", "self", convertIdentity, mayView},
      {"alias detach lift_fresh resolve_conj resolve_neg positive", "self",
       convertIdentity, view},
      {"reshape reshape_as view view_as _unsafe_view", "self shape size other",
       convertReshape, mayView},
      {"flatten ravel", "self start_dim end_dim", convertFlatten, mayView},
      {"unflatten", "self dim sizes", convertUnflatten, view},
      {"squeeze", "self dim", convertSqueeze, view},
      {"unsqueeze", "self dim", convertUnsqueeze, view},
      {"permute", "self dims", convertPermute, view},
      {"mT t transpose swapaxes swapdims", "self dim0 dim1 axis0 axis1",
       convertTranspose, view},
      {"expand expand_as broadcast_to", "self size other implicit",
       convertExpand, view},
      {"as_strided", "self size stride storage_offset",
       onStatic<convertAsStrided>, view},
      {"slice narrow", "self dim start end step length", convertSlice, view},
      {"select", "self dim index", convertSelect, view},
      {"chunk split split_with_sizes unbind unsafe_chunk unsafe_split",
       "self dim chunks split_size split_sizes", convertSplit, view},
      {"tensor_split", "self dim sections indices",
       onStatic<convertTensorSplit>, view},
      {"numpy_T", "self", convertReverseAxes, view},
      {"movedim moveaxis", "self source destination", convertMoveAxes, view},
      {"unfold", "self dimension size step", convertUnfold, view},
      {"diagonal", "self offset dim1 dim2", onStatic<convertDiagonal>, view},
      {"slice_scatter", "self src dim start end step",
       [](Node &node) {
         Expr x = node.get();
         return replaceStretch(node, x, getStretch(node, x), node.get("src"));
       }},
      {"select_scatter", "self src dim index", convertSelectScatter},
  };
  return rows;
}

} // namespace mlir::precast::torch
