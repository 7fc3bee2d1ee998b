// Ops that make, view, join or pick elements.

#include "compiler/import/decompose/Axes.h"
#include "compiler/import/decompose/Decompositions.h"
#include "compiler/import/decompose/Indexing.h"
#include "compiler/import/decompose/Rearrangement.h"
#include "compiler/import/torch/Converter.h"

namespace mlir::precast::torch {

using graph::Shape;

static Value convertIdentity(Node &node) { return node.get(); }

/// Replaces an extent of -1 by what the others leave of `total`.
static Shape completeShape(Shape shape, int64_t total) {
  auto *open = llvm::find(shape, -1);
  if (open == shape.end())
    return shape;
  *open = 1;
  if (graph::isValidShape(shape) && !llvm::is_contained(shape, 0))
    *open = total / llvm::product_of(shape);
  return shape;
}

static Value convertReshape(Node &node) {
  Expr x = node.get();
  return x.reshape(
      completeShape(node.getInts(node.has("size") ? "size" : "shape"),
                    llvm::product_of(x.getShape())));
}

/// Replaces the axes from `first` to `last` by `extents`.
static Value regroup(Node &node, Expr x, int64_t first, int64_t last,
                     Shape extents) {
  if (node.hasFailed() || first > last)
    return node.fail("the axes are out of order");
  Shape shape(x.getShape().take_front(first));
  shape.append(completeShape(
      std::move(extents),
      llvm::product_of(x.getShape().slice(first, last - first + 1))));
  llvm::append_range(shape, x.getShape().drop_front(last + 1));
  return x.reshape(shape);
}

static Value convertFlatten(Node &node) {
  Expr x = node.wrap(node.getBuilder().expandToRank(node.get(), 1));
  return regroup(node, x, node.getAxis("start_dim", x.getRank(), 0),
                 node.getAxis("end_dim", x.getRank(), -1), {-1});
}

static Value convertUnflatten(Node &node) {
  Expr x = node.get();
  int64_t axis = node.getAxis("dim", x.getRank());
  return regroup(node, x, axis, axis, node.getInts("sizes"));
}

static Value convertSqueeze(Node &node) {
  Expr x = node.get();
  Shape named = node.getInts("dim"), shape;
  for (int64_t axis = 0; axis < x.getRank(); ++axis)
    if (x.getShape()[axis] != 1 ||
        (node.has("dim") && !llvm::is_contained(named, axis) &&
         !llvm::is_contained(named, axis - x.getRank())))
      shape.push_back(x.getShape()[axis]);
  return x.reshape(shape);
}

static Value convertUnsqueeze(Node &node) {
  Expr x = node.get();
  return addAxis(node.getBuilder(), x, node.getAxis("dim", x.getRank() + 1));
}

static Value convertPermute(Node &node) {
  Expr x = node.get();
  FailureOr<Shape> order =
      normalizeAxes(node.getInts("dims"), x.getRank(), node.getLoc());
  return failed(order) ? nullptr : node.getBuilder().transpose(x, *order);
}

static Value convertTranspose(Node &node) {
  Expr x = node.get();
  if (x.getRank() < 2)
    return x;
  auto order = llvm::to_vector(llvm::seq(x.getRank()));
  std::swap(order[node.getAxis("dim0", x.getRank(), -2)],
            order[node.getAxis("dim1", x.getRank(), -1)]);
  return node.getBuilder().transpose(x, order);
}

static Value convertExpand(Node &node) {
  Shape shape = node.has("other") ? Shape(node.get("other").getShape())
                                  : node.getInts("size");
  llvm::replace(shape, int64_t(-1), int64_t(1));
  return buildExpand(node.getBuilder(), node.get(), shape);
}

static Value convertRepeat(Node &node) {
  Shape repeats = node.getInts("repeats");
  Value x = node.getBuilder().expandToRank(node.get(), repeats.size());
  return x ? buildTile(node.getBuilder(), x, repeats) : nullptr;
}

static Value convertAsStrided(Node &node) {
  Expr x = node.get();
  Json metadata = node.getMetadata("self");
  std::optional<Shape> strides = getConstantInts(metadata["strides"]);
  std::optional<Shape> order =
      strides ? findDenseOrder(x.getShape(), *strides) : std::nullopt;
  if (!order || metadata["storage_offset"]["as_int"].getInt() != 0)
    return node.fail("its input must be dense, from the start of its storage");
  graph::Builder &builder = node.getBuilder();
  return buildStridedView(builder,
                          builder.reshape(builder.transpose(x, *order),
                                          llvm::product_of(x.getShape())),
                          node.getInts("size"), node.getInts("stride"),
                          node.getInt("storage_offset", 0));
}

static Value convertSlice(Node &node) {
  Expr x = node.get();
  int64_t axis = node.getAxis("dim", x.getRank(), 0);
  int64_t step = node.getInt("step", 1);
  if (node.hasFailed() || step < 1)
    return node.fail("the step must be positive");
  int64_t extent = x.getShape()[axis];
  auto getBound = [&](StringRef name, int64_t fallback) {
    int64_t bound = node.getInt(name, fallback);
    return std::clamp<int64_t>(bound < 0 ? bound + extent : bound, 0, extent);
  };
  int64_t start = getBound("start", 0);
  int64_t count = llvm::divideCeil(
      std::max<int64_t>(getBound("end", extent) - start, 0), step);
  return sliceAlong(node.getBuilder(), x, axis, count == 0 ? 0 : start, count,
                    count > 1 ? step : 1);
}

static Value convertSelect(Node &node) {
  Expr x = node.get();
  int64_t axis = node.getAxis("dim", x.getRank());
  int64_t index = node.getInt("index");
  if (node.hasFailed())
    return nullptr;
  return takeAlong(node.getBuilder(), x, axis,
                   index < 0 ? index + x.getShape()[axis] : index);
}

/// split, split_with_sizes, chunk and unbind.
static Value convertSplit(Node &node) {
  Expr x = node.get();
  int64_t axis = node.getAxis("dim", x.getRank(), 0);
  if (node.hasFailed())
    return nullptr;
  int64_t extent = x.getShape()[axis];
  int64_t size = node.has("chunks")
                     ? llvm::divideCeil(
                           extent, std::max<int64_t>(node.getInt("chunks"), 1))
                     : node.getInt("split_size", 1);
  Shape sizes = node.getInts("split_sizes");
  bool unbinds = !node.has("chunks") && !node.has("split_size") &&
                 !node.has("split_sizes");
  SmallVector<Value> &parts = node.furtherResults;
  for (int64_t start = 0, count = node.getResultNames().size(); count > 0;
       --count) {
    int64_t length = parts.size() < sizes.size()
                         ? sizes[parts.size()]
                         : std::min(size, extent - start);
    parts.push_back(
        unbinds ? takeAlong(node.getBuilder(), x, axis, start)
                : sliceAlong(node.getBuilder(), x, axis, start, length));
    if (!parts.back())
      return nullptr;
    start += length;
  }
  if (parts.empty())
    return node.fail("it has no results");
  Value first = parts.front();
  parts.erase(parts.begin());
  return first;
}

template <bool Stacks>
static Value convertJoin(Node &node) {
  SmallVector<Value> all = node.getTensors("tensors"), parts;
  if (all.empty() || llvm::is_contained(all, Value()))
    return node.fail("expected tensors to join");
  // For old code's sake, `cat` skips an empty vector beside tensors of any
  // rank.
  for (Value part : all)
    if (Stacks || graph::getShape(part) != ArrayRef<int64_t>{0})
      parts.push_back(node.wrap(part).castTo(node.getResultType()));
  if (parts.empty())
    return all.front();
  int64_t axis =
      node.getAxis("dim", graph::getShape(parts.front()).size() + Stacks, 0);
  return Stacks ? stackAlong(node.getBuilder(), parts, axis)
                : node.getBuilder().concat(parts, axis);
}

/// The amounts come in pairs, from the last axis backwards.
static Value convertPad(Node &node) {
  Expr x = node.get();
  Shape amounts = node.getInts("pad");
  if (amounts.size() % 2 != 0 || amounts.size() > 2 * x.getShape().size() ||
      llvm::any_of(amounts, [](int64_t amount) {
        return amount < -graph::kMaxElements || amount > graph::kMaxElements;
      }))
    return node.fail("cannot pad by " + graph::formatShape(amounts));
  Padding padding{Shape(x.getRank()), Shape(x.getRank())};
  for (auto [index, amount] : llvm::enumerate(amounts))
    (index % 2 ? padding.after : padding.before)[x.getRank() - 1 - index / 2] =
        amount;
  StringRef mode = node.getString("mode", "constant");
  if (mode == "constant")
    return buildConstantPad(node.getBuilder(), x, padding,
                            node.getNumber("value", 0));
  return buildBorderPad(node.getBuilder(), x, padding,
                        mode == "reflect"    ? Border::Reflect
                        : mode == "circular" ? Border::Wrap
                                             : Border::Edge);
}

static Value convertIndexSelect(Node &node) {
  Expr x = node.get();
  return x.apply<graph::GatherOp>(
      node.getBuilder().expandToRank(node.get("index"), 1),
      node.getAxis("dim", x.getRank()));
}

/// NumPy's advanced indexing.
static Value convertIndex(Node &node) {
  graph::Builder &builder = node.getBuilder();
  Expr x = node.get();
  SmallVector<Value> lists = node.getTensors("indices"), coordinates;
  Shape order;
  Expr common = node.wrap(buildIndex(builder, 0));
  for (auto [axis, list] : llvm::enumerate(lists))
    if (list) {
      if (graph::getElementBytes(graph::getElementType(list)) == 1)
        return node.fail(
            "indexing by a mask gives a size that depends on the data");
      order.push_back(axis);
      coordinates.push_back(node.wrap(list).toI64());
      // Only its shape is wanted.
      common = common + node.wrap(coordinates.back());
    }
  if (!common || order.empty() || order.back() >= x.getRank())
    return node.fail("the indices do not suit the tensor");
  if (order.size() == 1)
    return x.apply<graph::GatherOp>(coordinates.front(), order.front());

  int64_t count = order.size();
  int64_t before =
      order.back() - order.front() + 1 == count ? order.front() : 0;
  for (Value &coordinate : coordinates)
    coordinate = builder.broadcast(coordinate, common.getShape());
  for (int64_t axis = 0; axis < x.getRank(); ++axis)
    if (!llvm::is_contained(order, axis))
      order.push_back(axis);
  Value stacked = stackAlong(builder, coordinates, common.getRank());
  Value result =
      stacked ? buildGatherNd(builder, builder.transpose(x, order), stacked, 0)
              : nullptr;
  // Neighbouring indices leave their axes where they were.
  for (int64_t axis = 0; axis < before; ++axis)
    result = moveAxis(builder, result, common.getRank() + axis, axis);
  return result;
}

template <bool Upper>
static Value convertTriangle(Node &node) {
  graph::Builder &builder = node.getBuilder();
  return buildTriangle(builder, node.get(),
                       buildIndex(builder, node.getInt("diagonal", 0)), Upper);
}

/// A tensor of the given size, or else like `self`.
template <int Default>
static Value convertFill(Node &node) {
  Expr value = node.has("fill_value")
                   ? node.getPromoted("fill_value")
                   : node.wrap(buildScalar(node.getBuilder(), Default,
                                           node.getResultType()));
  return value.broadcast(node.has("size") ? node.getInts("size")
                                          : Shape(node.get().getShape()));
}

static Value convertArange(Node &node) {
  double start = node.getNumber("start", 0), step = node.getNumber("step", 1);
  double count = std::ceil((node.getNumber("end") - start) / step);
  if (std::isnan(count) || count < 0 || count > graph::kMaxElements)
    return node.fail("the range is endless or too long");
  Expr positions =
      node.wrap(buildPositions(node.getBuilder(), static_cast<int64_t>(count)));
  return positions.toF64() * step + start;
}

ArrayRef<Converter> getMovementConverters() {
  constexpr Aliasing view = Aliasing::View;
  static const Converter rows[] = {
      {"clone _to_copy lift_fresh_copy", "self", convertIdentity},
      {"alias contiguous detach to type_as", "self other", convertIdentity,
       view},
      {"reshape view _unsafe_view", "self shape size", convertReshape, view},
      {"flatten", "self start_dim end_dim", convertFlatten, view},
      {"unflatten", "self dim sizes", convertUnflatten, view},
      {"squeeze", "self dim", convertSqueeze, view},
      {"unsqueeze", "self dim", convertUnsqueeze, view},
      {"permute", "self dims", convertPermute, view},
      {"mT t transpose", "self dim0 dim1", convertTranspose, view},
      {"expand expand_as", "self size other implicit", convertExpand, view},
      {"as_strided", "self size stride storage_offset", convertAsStrided, view},
      {"slice", "self dim start end step", convertSlice, view},
      {"select", "self dim index", convertSelect, view},
      {"chunk split split_with_sizes unbind",
       "self dim chunks split_size split_sizes", convertSplit, view},
      {"repeat", "self repeats", convertRepeat},
      {"cat concat", "tensors dim", convertJoin<false>},
      {"stack", "tensors dim", convertJoin<true>},
      {"pad constant_pad_nd", "self pad mode value", convertPad},
      {"index", "self indices", convertIndex},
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
      {"tril", "self diagonal", convertTriangle<false>},
      {"triu", "self diagonal", convertTriangle<true>},
      {"full full_like new_full zeros zeros_like new_zeros",
       "self size fill_value", convertFill<0>},
      {"ones ones_like new_ones", "self size", convertFill<1>},
      {"scalar_tensor", "s", [](Node &node) -> Value { return node.get("s"); }},
      {"arange", "start end step", convertArange},
  };
  return rows;
}

} // namespace mlir::precast::torch
