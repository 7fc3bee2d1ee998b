#include "compiler/import/decompose/SlidingWindows.h"

#include "compiler/import/decompose/Axes.h"
#include "compiler/import/decompose/Rearrangement.h"
#include "compiler/import/decompose/WindowTaps.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

namespace mlir::precast {

using graph::formatShape;
using graph::getShape;
using graph::Shape;

static int64_t getSpan(const WindowOptions &window, size_t axis) {
  return (window.size[axis] - 1) * window.dilations[axis] + 1;
}

int64_t getCoveredExtent(const WindowOptions &window, size_t axis,
                         int64_t count) {
  uint64_t covered = llvm::SaturatingMultiplyAdd<uint64_t>(
      std::max<int64_t>(count - 1, 0), window.strides[axis],
      getSpan(window, axis));
  return int64_t(std::min<uint64_t>(covered, graph::kMaxElements << 8));
}

/// A filter of size `taps` with an output channel for each output and phase,
/// where a phase is an output position modulo the strides.
static Value splitIntoPhases(graph::Builder &builder, Value filter,
                             const WindowOptions &window,
                             ArrayRef<int64_t> taps, int64_t groups) {
  if (failed(verifyTableShape(join(window.strides, taps), builder.getLoc())))
    return nullptr;
  // A tap that no weight falls on reads a zero from behind the weights.
  int64_t zeroAt = ShapedType::getNumElements(window.size);
  SmallVector<int64_t> sources;
  forEachPosition(window.strides, [&](ArrayRef<int64_t> phase) {
    forEachPosition(taps, [&](ArrayRef<int64_t> tap) {
      int64_t source = 0;
      for (auto [axis, size] : llvm::enumerate(window.size)) {
        int64_t offset =
            (taps[axis] - 1 - tap[axis]) * window.strides[axis] + phase[axis];
        int64_t dilation = window.dilations[axis];
        if (offset % dilation != 0 || offset / dilation >= size)
          return sources.push_back(zeroAt);
        source = source * size + offset / dilation;
      }
      sources.push_back(source);
    });
  });

  int64_t inputs = getShape(filter)[0] / groups, outputs = getShape(filter)[1];
  int64_t phases = ShapedType::getNumElements(window.strides);
  filter =
      builder.pad(builder.reshape(filter, {groups, inputs, outputs, zeroAt}),
                  {0, 0, 0, 0}, {0, 0, 0, 1});
  filter = builder.create<graph::GatherOp>(
      filter,
      builder.indices(sources, {phases, ShapedType::getNumElements(taps)}), 3);
  if (!filter)
    return nullptr;
  return builder.reshape(moveAxis(builder, filter, 1, 3),
                         join({groups * outputs * phases, inputs}, taps));
}

/// From [batch, spatial..., outputs * phases] to [batch, spatial..., outputs].
static Value interleavePhases(graph::Builder &builder, Value input,
                              ArrayRef<int64_t> strides, int64_t outputs) {
  if (!input)
    return nullptr;
  Extents shape = getExtents(input).drop_back();
  input = builder.reshape(input, shape.followedBy(outputs).followedBy(strides));
  if (!input)
    return nullptr;
  int64_t count = int64_t(strides.size());
  Shape order{0};
  Extents result{shape.front()};
  for (int64_t axis = 1; axis <= count; ++axis) {
    order.append({axis, count + 1 + axis});
    result.push_back(shape[axis] * strides[axis - 1]);
  }
  order.push_back(count + 1);
  result.push_back(outputs);
  return builder.reshape(builder.transpose(input, order), result);
}

// One dense convolution computes every phase, which spares the multiplications
// by zero that spreading the input out would cost.
Value buildConvTranspose(graph::Builder &builder, Value input, Value filter,
                         Value bias, const WindowOptions &window,
                         int64_t groups) {
  Location loc = builder.getLoc();
  ArrayRef<int64_t> shape = getShape(input);
  if (graph::varies(filter) || groups < 1 || groups > shape[1] ||
      shape[1] % groups != 0 || getShape(filter)[0] != shape[1]) {
    emitError(loc) << "weights of shape " << formatShape(getShape(filter))
                   << " in " << groups << " group(s) do not fit an input of "
                   << formatShape(shape);
    return nullptr;
  }
  int64_t outputs = getShape(filter)[1] * groups;
  if (bias && failed(expectShape(bias, outputs, "a bias", loc)))
    return nullptr;

  size_t count = window.size.size();
  WindowOptions dense{{}, Shape(count, 1), Shape(count, 1), {}, {}};
  for (auto [axis, stride] : llvm::enumerate(window.strides)) {
    dense.size.push_back(llvm::divideCeilSigned(getSpan(window, axis), stride));
    dense.padsBefore.push_back(dense.size.back() - 1);
  }
  dense.padsAfter = dense.padsBefore;
  filter = splitIntoPhases(builder, filter, window, dense.size, groups);
  if (!filter)
    return nullptr;
  Value result = builder.toChannelsLast(
      buildConv(builder, input, filter, nullptr, dense, groups));
  result = interleavePhases(builder, result, window.strides, outputs);
  if (!result)
    return nullptr;

  Padding padding{Shape(shape.size(), 0), Shape(shape.size(), 0)};
  for (size_t axis = 0; axis < count; ++axis) {
    padding.before[axis + 1] = -window.padsBefore[axis];
    padding.after[axis + 1] =
        (getExtents(input)[axis + 2] - 1) * window.strides[axis] +
        getSpan(window, axis) - getExtents(result)[axis + 1] -
        window.padsAfter[axis];
  }
  result = buildConstantPad(builder, result, padding);
  if (bias)
    result = builder.binary<graph::AddOp>(result, bias);
  return builder.toChannelsFirst(result);
}

Value buildLpPool(graph::Builder &builder, Value input, WindowOptions window,
                  int64_t power) {
  ArrayRef<int64_t> extents = getShape(input).drop_front(2);
  FailureOr<Shape> counts = countWindows(extents, window, builder.getLoc());
  if (failed(counts))
    return nullptr;
  // With the overhang as padding, every mean has the same divisor.
  double taps = 1;
  for (auto [axis, extent] : llvm::enumerate(extents)) {
    int64_t needed = getCoveredExtent(window, axis, (*counts)[axis]) - extent -
                     window.padsBefore[axis];
    window.padsAfter[axis] = std::max(window.padsAfter[axis], needed);
    taps *= double(window.size[axis]);
  }

  Type type = graph::getElementType(input);
  auto scalar = [&](double value) {
    return buildFilled(builder, value, /*shape=*/{}, type);
  };
  Value powers = builder.binary<graph::PowOp>(
      builder.create<graph::MathOp>(input, graph::MathFunction::Abs),
      scalar(double(power)));
  if (!powers)
    return nullptr;
  Value sums = builder.binary<graph::MulOp>(
      buildAveragePool(builder, powers, window, /*countPads=*/true),
      scalar(taps));
  return builder.binary<graph::PowOp>(sums, scalar(1 / double(power)));
}

Value buildMaxPoolIndices(graph::Builder &builder, Value input,
                          const WindowOptions &window, bool isColumnMajor) {
  Location loc = builder.getLoc();
  ArrayRef<int64_t> planes = getShape(input).take_front(2);
  ArrayRef<int64_t> extents = getShape(input).drop_front(2);
  FailureOr<Shape> counts = countWindows(extents, window, loc);
  if (failed(counts))
    return nullptr;
  SmallVector<int64_t> strides = computeSuffixProduct(extents);
  if (isColumnMajor) {
    strides = computeSuffixProduct(Shape(llvm::reverse(extents)));
    std::reverse(strides.begin(), strides.end());
    Shape reversed(llvm::reverse(llvm::seq<int64_t>(2, extents.size() + 2)));
    input = builder.transpose(input, join({0, 1}, reversed));
  }
  FailureOr<SmallVector<int64_t>> offsets =
      locateTaps(extents, strides, *counts, window, loc);
  if (failed(offsets))
    return nullptr;

  // Padding repeats the window's first element, which wins a tie anyway.
  int64_t windows = ShapedType::getNumElements(*counts);
  int64_t taps = ShapedType::getNumElements(window.size);
  for (int64_t index = 0; index < windows; ++index) {
    auto own = MutableArrayRef(*offsets).slice(index * taps, taps);
    int64_t *first = llvm::find_if(own, [](int64_t at) { return at >= 0; });
    if (first == own.end()) {
      emitError(loc) << "a window that lies wholly in the padding has no index";
      return nullptr;
    }
    std::replace(own.begin(), own.end(), int64_t(-1), int64_t(*first));
  }

  Value table = builder.indices(*offsets, {windows, taps});
  Value candidates = builder.create<graph::GatherOp>(
      builder.reshape(input, join(planes, ShapedType::getNumElements(extents))),
      table, 2);
  Value entries = builder.binary<graph::AddOp>(
      builder.topK(candidates, 3, 1, /*largest=*/true),
      buildPositions(builder, windows, 1, taps));
  return builder.reshape(
      gatherAlong(builder, builder.reshape(table, windows * taps), 0, entries),
      join(planes, *counts));
}

Value buildColumnsToImage(graph::Builder &builder, Value input,
                          ArrayRef<int64_t> extents,
                          const WindowOptions &window) {
  Location loc = builder.getLoc();
  if (failed(expectRank(input, 3, "columns", loc)) ||
      failed(verifyTableShape(extents, loc)))
    return nullptr;
  FailureOr<Shape> counts = countWindows(extents, window, loc);
  if (failed(counts))
    return nullptr;
  FailureOr<SmallVector<int64_t>> offsets =
      locateTaps(extents, computeSuffixProduct(extents), *counts, window, loc);
  if (failed(offsets))
    return nullptr;
  int64_t windows = ShapedType::getNumElements(*counts);
  int64_t taps = ShapedType::getNumElements(window.size);
  int64_t batch = getShape(input)[0], channels = getShape(input)[1] / taps;
  if (failed(expectShape(input, {batch, channels * taps, windows}, "columns",
                         loc)))
    return nullptr;

  // The padding's index of -1 names one more element, which is then dropped.
  int64_t pixels = ShapedType::getNumElements(extents);
  Shape flat{batch, channels, taps * windows};
  Value targets = builder.reshape(
      builder.transpose(builder.indices(*offsets, {windows, taps}), {1, 0}),
      taps * windows);
  Value image = builder.create<graph::ScatterElementsOp>(
      buildFilled(builder, 0, {batch, channels, pixels + 1},
                  graph::getElementType(input)),
      builder.broadcast(targets, flat), builder.reshape(input, flat), 2,
      graph::Combiner::Add);
  return builder.reshape(sliceAlong(builder, image, 2, 0, pixels),
                         join({batch, channels}, extents));
}

} // namespace mlir::precast
