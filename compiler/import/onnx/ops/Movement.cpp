// Ops that reorder, select or join elements.

#include "compiler/import/decompose/Rearrangement.h"
#include "compiler/import/onnx/Converter.h"
#include "compiler/import/onnx/ops/Formulas.h"

namespace mlir::precast::onnx {

using graph::formatShape;
using graph::getShape;
using graph::Shape;
using Kind = AttributeKind;

/// The attribute or input `axes`, or else the first `count` axes.
static FailureOr<Shape> getAxes(Node &node, size_t index, size_t count) {
  FailureOr<Shape> axes = node.getIntsOrInput("axes", index);
  if (failed(axes))
    return failure();
  if (!node.has("axes") && !node.getInput(index))
    llvm::append_range(*axes, llvm::seq<int64_t>(count));
  return normalizeAxes(*axes, getShape(node.getInput(0)).size(), node.getLoc());
}

static LogicalResult convertTranspose(Node &node) {
  Value input = node.getInput(0);
  Shape reversed(llvm::reverse(llvm::seq<int64_t>(getShape(input).size())));
  return node.addResult(
      node.getBuilder().transpose(input, node.getInts("perm", reversed)));
}

static LogicalResult convertConcat(Node &node) {
  FailureOr<int64_t> axis = getAxis(node);
  if (failed(axis))
    return failure();
  return node.addResult(node.getBuilder().concat(node.getInputs(), *axis));
}

static LogicalResult convertSlice(Node &node) {
  FailureOr<Extents> starts = node.getSizesOrInput("starts", 1);
  FailureOr<Extents> ends = node.getSizesOrInput("ends", 2);
  FailureOr<Shape> steps = node.getConstantInts(4, "steps");
  if (failed(starts) || failed(ends) || failed(steps))
    return failure();
  size_t count = starts->size();
  FailureOr<Shape> axes = getAxes(node, 3, count);
  if (failed(axes))
    return failure();
  if (!node.getInput(4))
    steps->assign(count, 1);
  if (ends->size() != count || axes->size() != count || steps->size() != count)
    return node.emitError()
           << "expected as many starts, ends, axes and steps, found " << count
           << ", " << ends->size() << ", " << axes->size() << " and "
           << steps->size();
  if (llvm::is_contained(*steps, 0))
    return node.emitError() << "a step cannot be 0";

  Value input = node.getInput(0);
  SmallVector<Stretch> stretches;
  for (auto [axis, start, end, step] :
       llvm::zip_equal(*axes, *starts, *ends, *steps))
    stretches.push_back(
        Stretch::between(axis, getExtents(input)[axis], start, end, step));
  return node.addResult(buildSlice(node.getBuilder(), input, stretches));
}

static FailureOr<Extents> getSplitSizes(Node &node, const Extent &extent) {
  int64_t parts = node.getOutputNames().size();
  FailureOr<Extents> sizes = node.getSizesOrInput("split", 1);
  if (failed(sizes))
    return failure();
  if (node.has("num_outputs")) {
    if (!sizes->empty() || node.getInt("num_outputs") != parts)
      return node.emitError()
             << "\"num_outputs\" must be the number of outputs, " << parts
             << ", and excludes \"split\"";
    Extent size = ceilDiv(extent, parts);
    sizes->assign(parts, size);
    sizes->back() = extent - size * (parts - 1);
  } else if (sizes->empty()) {
    sizes->assign(parts, floorDiv(extent, parts));
  }

  std::string message = "cannot split an axis of " + extent.str() + " into " +
                        std::to_string(parts) + " output(s) of sizes " +
                        formatShape(*sizes);
  if (static_cast<int64_t>(sizes->size()) != parts ||
      llvm::any_of(*sizes,
                   [](const Extent &size) { return size.getMax() < 0; }))
    return node.emitError() << message;
  if (failed(node.getBuilder().require(llvm::sum_of(*sizes), extent, message)))
    return failure();
  return sizes;
}

static LogicalResult convertSplit(Node &node) {
  Value input = node.getInput(0);
  FailureOr<int64_t> axis = getAxis(node);
  if (failed(axis))
    return failure();
  FailureOr<Extents> sizes = getSplitSizes(node, getExtents(input)[*axis]);
  if (failed(sizes))
    return failure();

  Extent start;
  for (const Extent &size : *sizes) {
    if (failed(node.addResult(
            sliceAlong(node.getBuilder(), input, *axis, start, size))))
      return failure();
    start = start + size;
  }
  return success();
}

static FailureOr<Padding> readPadding(Node &node) {
  Extents shape = getExtents(node.getInput(0));
  FailureOr<Extents> pads = node.getSizesOrInput("pads", 1);
  FailureOr<Shape> axes = getAxes(node, 3, shape.size());
  if (failed(pads) || failed(axes))
    return failure();
  if (pads->size() != 2 * axes->size())
    return node.emitError() << "expected two pads for each of " << axes->size()
                            << " axes, found " << formatShape(*pads);

  Padding padding{Shape(shape.size(), 0), Shape(shape.size(), 0)};
  for (auto [index, axis] : llvm::enumerate(*axes)) {
    Extent first = (*pads)[index], last = (*pads)[index + axes->size()];
    if (min(first, last).getMin() < -graph::kMaxElements ||
        max(first, last).getMax() > graph::kMaxElements ||
        (shape[axis] + first + last).getMax() < 0)
      return node.emitError() << "cannot pad " << formatShape(shape) << " by "
                              << formatShape(*pads);
    padding.before[axis] = first;
    padding.after[axis] = last;
  }
  return padding;
}

static LogicalResult convertPad(Node &node) {
  auto mode = node.getChoice<std::optional<Border>>(
      "mode", {{"constant", std::nullopt},
               {"edge", Border::Edge},
               {"reflect", Border::Reflect},
               {"wrap", Border::Wrap}});
  if (failed(mode))
    return failure();
  FailureOr<Padding> padding = readPadding(node);
  if (failed(padding))
    return failure();

  graph::Builder &builder = node.getBuilder();
  Value input = node.getInput(0), given = node.getInput(2);
  if (std::optional<Border> border = *mode)
    return node.addResult(buildBorderPad(builder, input, *padding, *border));
  if (std::optional<float> value =
          given ? node.matchConstantFloat(2) : node.getFloat("value"))
    return node.addResult(buildConstantPad(builder, input, *padding, *value));
  if (graph::getTensorType(given).getNumElements() != 1)
    return node.emitError()
           << "expected one element as \"constant_value\", found "
           << formatShape(getShape(given));
  return node.addResult(
      buildComputedPad(builder, input, *padding, builder.reshape(given, {})));
}

static LogicalResult convertCenterCropPad(Node &node) {
  ArrayRef<int64_t> shape = getShape(node.getInput(0));
  FailureOr<Shape> sizes = node.getConstantInts(1, "shape");
  FailureOr<Shape> axes = getAxes(node, 2, shape.size());
  if (failed(sizes) || failed(axes))
    return failure();
  if (sizes->size() != axes->size() || !graph::isValidShape(*sizes))
    return node.emitError() << "expected an extent for each of " << axes->size()
                            << " axes, found " << formatShape(*sizes);
  Padding padding{Shape(shape.size(), 0), Shape(shape.size(), 0)};
  for (auto [axis, size] : llvm::zip(*axes, *sizes)) {
    int64_t growth = size - shape[axis];
    padding.before[axis] = growth / 2;
    padding.after[axis] = growth - growth / 2;
  }
  return node.addResult(
      buildConstantPad(node.getBuilder(), node.getInput(0), padding));
}

static LogicalResult convertExpand(Node &node) {
  FailureOr<Extents> shape = node.getSizes(1, "shape");
  if (failed(shape))
    return failure();
  return node.addResult(
      buildExpand(node.getBuilder(), node.getInput(0), *shape));
}

static LogicalResult convertTile(Node &node) {
  FailureOr<Extents> repeats = node.getSizes(1, "repeats");
  if (failed(repeats))
    return failure();
  return node.addResult(
      buildTile(node.getBuilder(), node.getInput(0), *repeats));
}

template <auto Build>
static LogicalResult convertBlocks(Node &node) {
  FailureOr<BlockOrder> order =
      node.getChoice<BlockOrder>("mode", {{"DCR", BlockOrder::BlockMajor},
                                          {"CRD", BlockOrder::ChannelMajor}});
  if (failed(order))
    return failure();
  return node.addResult(Build(node.getBuilder(), node.getInput(0),
                              node.getInt("blocksize"), *order));
}

ArrayRef<Converter> getMovementConverters() {
  static const AttributeSpec blockSize{"blocksize", Kind::Int, kRequired};
  static const Converter rows[] = {
      {"CenterCropPad",
       18,
       {2, 2},
       onStatic<convertCenterCropPad>,
       {{"axes", Kind::Ints}}},
      {"Concat",
       7,
       {1, kVariadic},
       convertConcat,
       {{"axis", Kind::Int, kRequired}}},
      {"DepthToSpace",
       7,
       {1, 1},
       convertBlocks<buildDepthToSpace>,
       {blockSize}},
      {"DepthToSpace",
       11,
       {1, 1},
       convertBlocks<buildDepthToSpace>,
       {blockSize, {"mode", Kind::String}}},
      {"Expand", 8, {2, 2}, convertExpand},
      {"Pad",
       7,
       {1, 1},
       convertPad,
       {{"pads", Kind::Ints, kRequired},
        {"mode", Kind::String},
        {"value", Kind::Float}}},
      {"Pad", 11, {2, 3}, convertPad, {{"mode", Kind::String}}},
      {"Pad", 18, {2, 4}, convertPad, {{"mode", Kind::String}}},
      {"Slice",
       7,
       {1, 1},
       convertSlice,
       {{"starts", Kind::Ints, kRequired},
        {"ends", Kind::Ints, kRequired},
        {"axes", Kind::Ints}}},
      {"Slice", 10, {3, 5}, convertSlice},
      {"SpaceToDepth",
       7,
       {1, 1},
       convertBlocks<buildSpaceToDepth>,
       {blockSize}},
      {"SpaceToDepth",
       28,
       {1, 1},
       convertBlocks<buildSpaceToDepth>,
       {blockSize, {"mode", Kind::String}}},
      {"Split",
       7,
       {1, 1},
       convertSplit,
       {{"axis", Kind::Int}, {"split", Kind::Ints}}},
      {"Split", 13, {1, 2}, convertSplit, {{"axis", Kind::Int}}},
      {"Split",
       18,
       {1, 2},
       convertSplit,
       {{"axis", Kind::Int}, {"num_outputs", Kind::Int}}},
      {"Tile", 7, {2, 2}, convertTile},
      {"Transpose", 7, {1, 1}, convertTranspose, {{"perm", Kind::Ints}}},
  };
  return rows;
}

} // namespace mlir::precast::onnx
