// Ops that reorder, select or join elements.

#include "compiler/import/Decompositions.h"
#include "compiler/import/onnx/Converter.h"
#include "dialects/graph/Constants.h"

namespace mlir::precast::onnx {

using graph::formatShape;
using graph::getShape;
using graph::Shape;
using Kind = AttributeKind;

/// The attribute `axis`, as an axis of the first input.
static FailureOr<int64_t> getAxis(Node &node) {
  return normalizeAxis(node.getInt("axis"), getShape(node.getInput(0)).size(),
                       node.getLoc());
}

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

/// Refuses now what would fail in every run.
static LogicalResult verifyIndices(Node &node, Value indices, int64_t extent) {
  if (!graph::getConstantAttr(indices))
    return success();
  FailureOr<graph::ConstantData> data = graph::evaluate(indices);
  if (failed(data))
    return failure();
  auto verifyAll = [&](auto values) -> LogicalResult {
    for (int64_t index : values)
      if (index < -extent || index >= extent)
        return node.emitError() << "index " << index
                                << " is out of range for an axis of " << extent;
    return success();
  };
  return graph::getElementType(indices).isInteger(64)
             ? verifyAll(data->getValues<int64_t>())
             : verifyAll(data->getValues<int32_t>());
}

static LogicalResult convertGather(Node &node) {
  Value input = node.getInput(0), indices = node.getInput(1);
  FailureOr<int64_t> axis = getAxis(node);
  if (failed(axis) ||
      failed(node.addResult(
          node.getBuilder().create<graph::GatherOp>(input, indices, *axis))))
    return failure();
  return verifyIndices(node, indices, getShape(input)[*axis]);
}

namespace {
struct AxisSlice {
  int64_t start = 0;
  int64_t step = 1;
  int64_t count = 0;
};
} // namespace

/// Bounds count from the end if negative, and are then clamped to the axis.
static AxisSlice sliceAxis(int64_t extent, int64_t start, int64_t end,
                           int64_t step) {
  if (extent == 0)
    return {};
  bool isForward = step > 0;
  int64_t highest = isForward ? extent : extent - 1;
  auto resolve = [&](int64_t bound, int64_t lowest) {
    return std::clamp(bound < 0 ? bound + extent : bound, lowest, highest);
  };
  start = resolve(start, 0);
  end = resolve(end, isForward ? 0 : -1);
  int64_t count = llvm::divideCeilSigned(end - start, step);
  if (count <= 0)
    return {};
  return {start, count == 1 ? 1 : step, count};
}

static LogicalResult convertSlice(Node &node) {
  FailureOr<Shape> starts = node.getIntsOrInput("starts", 1);
  FailureOr<Shape> ends = node.getIntsOrInput("ends", 2);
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

  Shape shape(getShape(node.getInput(0)));
  Shape allStarts(shape.size(), 0), allSteps(shape.size(), 1);
  for (auto [axis, start, end, step] :
       llvm::zip_equal(*axes, *starts, *ends, *steps)) {
    AxisSlice slice = sliceAxis(shape[axis], start, end, step);
    allStarts[axis] = slice.start;
    allSteps[axis] = slice.step;
    shape[axis] = slice.count;
  }
  return node.addResult(
      node.getBuilder().slice(node.getInput(0), allStarts, allSteps, shape));
}

static FailureOr<Shape> getSplitSizes(Node &node, int64_t extent) {
  int64_t parts = node.getOutputNames().size();
  FailureOr<Shape> sizes = node.getIntsOrInput("split", 1);
  if (failed(sizes))
    return failure();
  if (node.has("num_outputs")) {
    if (!sizes->empty() || node.getInt("num_outputs") != parts)
      return node.emitError()
             << "\"num_outputs\" must be the number of outputs, " << parts
             << ", and excludes \"split\"";
    int64_t size = llvm::divideCeilSigned(extent, parts);
    sizes->assign(parts, size);
    sizes->back() = extent - size * (parts - 1);
  } else if (sizes->empty()) {
    sizes->assign(parts, extent / parts);
  }

  int64_t left = extent;
  bool fits = llvm::all_of(
      *sizes, [&](int64_t size) { return size >= 0 && (left -= size) >= 0; });
  if (!fits || left != 0 || static_cast<int64_t>(sizes->size()) != parts)
    return node.emitError()
           << "cannot split an axis of " << extent << " into " << parts
           << " output(s) of sizes " << formatShape(*sizes);
  return sizes;
}

static LogicalResult convertSplit(Node &node) {
  Value input = node.getInput(0);
  FailureOr<int64_t> axis = getAxis(node);
  if (failed(axis))
    return failure();
  Shape shape(getShape(input));
  FailureOr<Shape> sizes = getSplitSizes(node, shape[*axis]);
  if (failed(sizes))
    return failure();

  Shape starts(shape.size(), 0), steps(shape.size(), 1);
  for (int64_t size : *sizes) {
    shape[*axis] = size;
    if (failed(node.addResult(
            node.getBuilder().slice(input, starts, steps, shape))))
      return failure();
    starts[*axis] += size;
  }
  return success();
}

static LogicalResult convertPad(Node &node) {
  if (StringRef mode = node.getString("mode", "constant"); mode != "constant")
    return node.emitError()
           << "mode \"" << mode << "\" is not supported, only \"constant\" is";
  std::optional<float> value =
      node.getInput(2) ? node.matchConstantFloat(2) : node.getFloat("value");
  if (!value)
    return node.emitError() << "\"constant_value\" must be one constant value "
                               "that float32 holds exactly";

  Value input = node.getInput(0);
  ArrayRef<int64_t> shape = getShape(input);
  FailureOr<Shape> pads = node.getIntsOrInput("pads", 1);
  FailureOr<Shape> axes = getAxes(node, 3, shape.size());
  if (failed(pads) || failed(axes))
    return failure();
  if (pads->size() != 2 * axes->size())
    return node.emitError() << "expected two pads for each of " << axes->size()
                            << " axes, found " << formatShape(*pads);

  // Padding comes first, since a negative pad may crop into the opposite one.
  Shape before(shape.size(), 0), after(before), starts(before), result(shape);
  for (auto [index, axis] : llvm::enumerate(*axes)) {
    int64_t first = (*pads)[index], last = (*pads)[index + axes->size()];
    if (std::min(first, last) < -graph::kMaxElements ||
        std::max(first, last) > graph::kMaxElements ||
        shape[axis] + first + last < 0)
      return node.emitError() << "cannot pad " << formatShape(shape) << " by "
                              << formatShape(*pads);
    before[axis] = std::max<int64_t>(first, 0);
    after[axis] = std::max<int64_t>(last, 0);
    starts[axis] = std::max<int64_t>(-first, 0);
    result[axis] += first + last;
  }
  graph::Builder &builder = node.getBuilder();
  return node.addResult(builder.slice(builder.pad(input, before, after, *value),
                                      starts, Shape(shape.size(), 1), result));
}

ArrayRef<Converter> getMovementConverters() {
  static const Converter rows[] = {
      {"Concat",
       7,
       {1, kVariadic},
       convertConcat,
       {{"axis", Kind::Int, kRequired}}},
      {"Gather", 7, {2, 2}, convertGather, {{"axis", Kind::Int}}},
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
      {"Transpose", 7, {1, 1}, convertTranspose, {{"perm", Kind::Ints}}},
  };
  return rows;
}

} // namespace mlir::precast::onnx
