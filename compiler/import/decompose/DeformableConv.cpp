#include "compiler/import/decompose/DeformableConv.h"

#include "compiler/import/decompose/Axes.h"
#include "compiler/import/decompose/Grids.h"
#include "compiler/import/decompose/WindowTaps.h"

namespace mlir::precast {

using graph::formatShape;
using graph::Shape;

/// Where each tap of each window lies along `axis`, before it is moved.
static SmallVector<double> locateAlong(size_t axis, ArrayRef<int64_t> counts,
                                       const WindowOptions &window) {
  SmallVector<double> positions;
  forEachPosition(window.size, [&](ArrayRef<int64_t> tap) {
    forEachPosition(counts, [&](ArrayRef<int64_t> position) {
      positions.push_back(double(position[axis] * window.strides[axis] +
                                 tap[axis] * window.dilations[axis] -
                                 window.padsBefore[axis]));
    });
  });
  return positions;
}

Value buildDeformableConv(Expr x, Value filter, Value bias,
                          const Deformation &deformation,
                          const WindowOptions &window, int64_t groups) {
  graph::Builder &builder = x.getBuilder();
  Location loc = builder.getLoc();
  ArrayRef<int64_t> extents = x.getShape().drop_front(2);
  int64_t batch = x.getShape()[0], channels = x.getShape()[1];
  auto [offsets, mask, parts] = deformation;
  if (parts < 1 || parts > channels || channels % parts != 0 ||
      llvm::is_contained(extents, 0))
    return x.fail("cannot deform " + formatShape(x.getShape()) + " in " +
                  Twine(parts) + " group(s)");
  FailureOr<Shape> counts = countWindows(extents, window, loc);
  if (failed(counts) ||
      failed(verifyTableShape(join(window.size, *counts), loc)) ||
      failed(verifyTableShape(join(window.size, parts), loc)))
    return nullptr;
  auto axes = int64_t(extents.size());
  int64_t taps = ShapedType::getNumElements(window.size);
  int64_t windows = ShapedType::getNumElements(*counts);
  if (failed(expectShape(offsets, join({batch, parts * taps * axes}, *counts),
                         "offsets", loc)) ||
      (mask && failed(expectShape(mask, join({batch, parts * taps}, *counts),
                                  "a mask", loc))))
    return nullptr;

  // Each group of offsets samples an image of its own.
  int64_t images = batch * parts, points = taps * windows;
  Value moves = builder.reshape(offsets, {images, taps, axes, windows});
  SmallVector<Expr, 3> coordinates;
  for (int64_t axis = 0; axis < axes; ++axis)
    coordinates.push_back(
        x.wrap(takeAlong(builder, moves, 2, axis)).reshape({images, points}) +
        x.wrap(buildTable(builder, locateAlong(axis, *counts, window), points,
                          x.getType())));
  Expr samples = buildSamples(
      x.reshape(join({images, channels / parts}, extents)), coordinates,
      {Interpolation::Linear, GridPadding::Zeros, /*alignsCorners=*/false});
  if (mask)
    samples = samples * x.wrap(mask).reshape({images, points, 1});

  // With the taps as channels, what is left has a window of one element.
  Value columns = builder.toChannelsFirst(
      samples.reshape({batch, parts, taps, windows, channels / parts})
          .apply<graph::TransposeOp>(Shape{0, 3, 1, 4, 2})
          .reshape(join(join(batch, *counts), channels * taps)));
  Shape ones(axes, 1), zeros(axes, 0);
  ArrayRef<int64_t> weights = graph::getShape(filter);
  filter = builder.reshape(filter, join({weights[0], weights[1] * taps}, ones));
  if (!columns || !filter)
    return nullptr;
  return buildConv(builder, columns, filter, bias,
                   {ones, ones, ones, zeros, zeros}, groups);
}

} // namespace mlir::precast
