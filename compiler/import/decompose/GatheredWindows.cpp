#include "compiler/import/decompose/GatheredWindows.h"

#include "compiler/import/decompose/Axes.h"
#include "compiler/import/decompose/Products.h"
#include "compiler/import/decompose/Rearrangement.h"
#include "compiler/import/decompose/Reductions.h"
#include "compiler/import/decompose/WindowTaps.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

namespace mlir::precast {

using graph::formatShape;
using graph::Shape;

/// [batch, channels, windows..., taps], with `fill` outside the input.
static Expr gatherWindows(Expr x, const WindowOptions &window, float fill) {
  graph::Builder &builder = x.getBuilder();
  ArrayRef<int64_t> planes = x.getShape().take_front(2);
  ArrayRef<int64_t> extents = x.getShape().drop_front(2);
  FailureOr<Shape> counts = countWindows(extents, window, builder.getLoc());
  if (failed(counts))
    return x.wrap(nullptr);
  FailureOr<SmallVector<int64_t>> offsets =
      locateTaps(extents, computeSuffixProduct(extents), *counts, window,
                 builder.getLoc());
  if (failed(offsets))
    return x.wrap(nullptr);
  // The padding's index of -1 names the element that is added here.
  Value pixels =
      builder.pad(x.reshape(join(planes, ShapedType::getNumElements(extents))),
                  {0, 0, 0}, {0, 0, 1}, fill);
  Value table = builder.indices(
      *offsets, join(*counts, ShapedType::getNumElements(window.size)));
  return x.wrap(gatherAlong(builder, pixels, 2, table));
}

Expr buildGatheredConv(Expr x, Value filter, Value bias,
                       const WindowOptions &window, int64_t groups) {
  graph::Builder &builder = x.getBuilder();
  ArrayRef<int64_t> weights = graph::getShape(filter);
  int64_t batch = x.getShape()[0], channels = x.getShape()[1];
  int64_t outputs = weights[0];
  if (groups < 1 || channels % groups != 0 || outputs % groups != 0 ||
      weights[1] != channels / groups)
    return x.fail("weights of shape " + formatShape(weights) + " in " +
                  Twine(groups) + " group(s) do not fit an input of " +
                  formatShape(x.getShape()));
  if (bias && failed(expectShape(bias, outputs, "a bias", builder.getLoc())))
    return x.wrap(nullptr);
  Expr taps = gatherWindows(x, window, 0);
  if (!taps)
    return taps;

  ArrayRef<int64_t> counts = taps.getShape().drop_front(2).drop_back();
  int64_t windows = ShapedType::getNumElements(counts);
  int64_t depth = ShapedType::getNumElements(weights.drop_front());
  Value rows = builder.reshape(filter, {groups, outputs / groups, depth});
  Value columns =
      builder.reshape(moveAxis(builder, taps, taps.getRank() - 1, 2),
                      {batch, groups, depth, windows});
  if (!rows || !columns)
    return x.wrap(nullptr);
  Expr sums = x.wrap(buildMatMul(builder, rows, columns))
                  .reshape({batch, outputs, windows});
  if (bias)
    sums = sums + x.wrap(bias).reshape({outputs, 1});
  return sums.reshape(join({batch, outputs}, counts));
}

Expr buildGatheredMaxPool(Expr x, const WindowOptions &window) {
  Expr taps = gatherWindows(x, window, -std::numeric_limits<float>::infinity());
  int64_t last = x.getRank();
  return dropAxes(buildMaximum(taps, last), last);
}

static Expr sumWindows(Expr x, const WindowOptions &window) {
  if (!x)
    return x;
  int64_t last = x.getRank();
  return dropAxes(buildSum(gatherWindows(x, window, 0), last), last);
}

Expr buildGatheredAveragePool(Expr x, const WindowOptions &window,
                              bool countPads) {
  Expr sums = sumWindows(x, window);
  if (!sums)
    return sums;
  Expr ones = x.scalar(1).broadcast(join({1, 1}, x.getShape().drop_front(2)));
  if (!countPads)
    return sums / sumWindows(ones, window);

  // Padding counts, but not what a last window overhangs.
  Padding padding{join({0, 0}, window.padsBefore),
                  join({0, 0}, window.padsAfter)};
  WindowOptions unpadded = window;
  unpadded.padsBefore = unpadded.padsAfter = Shape(window.size.size(), 0);
  graph::Builder &builder = x.getBuilder();
  Value counts =
      sumWindows(x.wrap(buildConstantPad(builder, ones, padding, 1)), unpadded);
  // A window that starts in the last padding is dropped.
  for (int64_t axis = 2; axis < x.getRank(); ++axis)
    counts = sliceAlong(builder, counts, axis, 0, sums.getShape()[axis]);
  return sums / x.wrap(counts);
}

} // namespace mlir::precast
