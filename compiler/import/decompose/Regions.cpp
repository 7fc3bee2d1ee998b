#include "compiler/import/decompose/Regions.h"

#include "compiler/import/decompose/Axes.h"
#include "compiler/import/decompose/Indexing.h"
#include "compiler/import/decompose/Products.h"
#include "compiler/import/decompose/Reductions.h"

namespace mlir::precast {

using graph::MathFunction;
using graph::Shape;

namespace {

/// One of the two neighbours of each sample: [regions, bins, samples].
struct Neighbour {
  Expr position;
  Expr weight;
};

/// Bilinear weights are products, so each axis is worked out alone.
struct SampledAxis {
  Neighbour neighbours[2];
  /// The samples in each bin of a region.
  Expr count;
};

} // namespace

static Expr atLeast(Expr x, double least) {
  return x.combine<graph::MaxOp>(x.scalar(least));
}

static Expr atMost(Expr x, double most) {
  return x.combine<graph::MinOp>(x.scalar(most));
}

/// `side` is the column of `regions` at which this axis starts.
static SampledAxis sampleAxis(Expr regions, int64_t side, int64_t bins,
                              int64_t extent, const RegionOptions &options) {
  graph::Builder &builder = regions.getBuilder();
  auto getEdge = [&](int64_t column) {
    Expr edge = regions.wrap(sliceAlong(builder, regions, 1, column, 1));
    return edge.reshape({regions.getShape()[0], 1, 1}) * options.scale -
           (options.hasHalfPixelCenters ? 0.5 : 0);
  };
  auto countTo = [&](int64_t count, size_t unitAxes) {
    return regions.wrap(buildPositions(builder, count, unitAxes))
        .castTo(regions.getType());
  };
  Expr start = getEdge(side), span = getEdge(side + 2) - start;
  Expr bin =
      (options.hasHalfPixelCenters ? span : atLeast(span, 1)) / double(bins);
  start = start + countTo(bins, 1) * bin;

  bool isAdaptive = options.samples == 0;
  Expr count = isAdaptive ? bin.apply(MathFunction::Ceil)
                          : bin.scalar(double(options.samples));
  Expr divisor = atLeast(count, 1);
  // Adaptive samples lie over half an element apart, which bounds how many are
  // near the image, however large the region is. The others count as zero.
  Expr index = countTo(isAdaptive ? 2 * extent + 5 : options.samples, 0);
  if (isAdaptive)
    index =
        index +
        atLeast(((-1 - start) * divisor / bin - 0.5).apply(MathFunction::Floor),
                0);
  Expr at = start + (index + 0.5) * bin / divisor;
  Expr isNear = (index < count) & (at >= -1) & (at <= double(extent));

  auto last = double(extent - 1);
  Expr zero = at.scalar(0);
  at = select(isNear, atMost(atLeast(at, 0), last), zero);
  Expr below = at.apply(MathFunction::Floor), past = at - below;
  return {{{below.toI64(), select(isNear, 1 - past, zero)},
           {atMost(below + 1, last).toI64(), past}},
          divisor};
}

/// Gathers each sample's neighbours. Gives [regions, rows, columns, channels].
static Expr poolSamples(Expr image, const SampledAxis &down,
                        const SampledAxis &across,
                        const RegionOptions &options) {
  graph::Builder &builder = image.getBuilder();
  ArrayRef<int64_t> shape = image.getShape();
  Expr pixels = image.reshape({shape[0] * shape[1], shape[2]});
  // Both become [regions, rows, columns, samples down, samples across].
  auto spread = [&](Expr x, int64_t first, int64_t second) {
    return x.wrap(addAxis(builder, addAxis(builder, x, first), second));
  };
  Shape samples{3, 4};
  std::optional<Expr> result;
  for (Neighbour row : down.neighbours) {
    for (Neighbour column : across.neighbours) {
      Value position = spread(row.position * double(shape[1]), 2, 4) +
                       spread(column.position, 1, 3);
      Expr weight = spread(row.weight, 2, 4) * spread(column.weight, 1, 3);
      Expr terms = image.wrap(gatherAlong(builder, pixels, 0, position)) *
                   image.wrap(addAxis(builder, weight, 5));
      Expr part = options.takesMaximum ? buildMaximum(terms, samples)
                                       : buildMean(terms, samples);
      if (result)
        part = options.takesMaximum ? result->combine<graph::MaxOp>(part)
                                    : *result + part;
      result = part;
    }
  }
  return dropAxes(*result, samples);
}

/// The share of each element in each bin's mean: [regions, bins, extent].
static Expr weighElements(const SampledAxis &axis, ArrayRef<int64_t> shape) {
  graph::Builder &builder = axis.count.getBuilder();
  Value shares = buildFilled(builder, 0, shape, axis.count.getType());
  for (auto [position, weight] : axis.neighbours)
    shares =
        buildScatterElements(builder, shares, position, weight / axis.count, 2,
                             ScatterReduction::Add);
  return axis.count.wrap(shares);
}

/// The same means as two matrix products, which suits any number of samples.
static Expr poolElements(Expr image, const SampledAxis &down,
                         const SampledAxis &across,
                         const RegionOptions &options) {
  auto multiply = [&](Expr lhs, Expr rhs) {
    return image.wrap(lhs && rhs ? buildMatMul(image.getBuilder(), lhs, rhs)
                                 : nullptr);
  };
  ArrayRef<int64_t> shape = image.getShape();
  int64_t count = down.count.getShape()[0];
  Expr rows = multiply(weighElements(down, {count, options.rows, shape[0]})
                           .reshape({count * options.rows, shape[0]}),
                       image.reshape({shape[0], shape[1] * shape[2]}));
  return multiply(weighElements(across, {count, options.columns, shape[1]})
                      .reshape({count, 1, options.columns, shape[1]}),
                  rows.reshape({count, options.rows, shape[1], shape[2]}));
}

Expr buildRegionAlign(Expr x, Expr regions, Value images,
                      const RegionOptions &options) {
  graph::Builder &builder = x.getBuilder();
  Location loc = builder.getLoc();
  int64_t count = graph::getTensorType(images).getNumElements();
  if (failed(expectRank(x, 4, "an input", loc)) ||
      failed(expectShape(regions, {count, 4}, "regions", loc)))
    return x.wrap(nullptr);
  ArrayRef<int64_t> shape = x.getShape();
  if (options.rows < 1 || options.columns < 1 || options.samples < 0 ||
      llvm::is_contained(shape, 0) || regions.getType() != x.getType())
    return x.fail("expected an input with elements, regions of its type, a "
                  "positive output size, and 0 or more samples");
  if (options.takesMaximum && options.samples == 0)
    return x.fail("a maximum needs a fixed number of samples; set the sampling "
                  "ratio");
  if (failed(verifyTableShape({options.rows, options.columns}, loc)))
    return x.wrap(nullptr);

  SampledAxis down = sampleAxis(regions, 1, options.rows, shape[2], options);
  SampledAxis across =
      sampleAxis(regions, 0, options.columns, shape[3], options);
  // The images are stacked into one.
  Expr top = x.wrap(buildRangeCheck(builder, images, shape[0]))
                 .reshape({count, 1, 1}) *
             double(shape[2]);
  for (Neighbour &row : down.neighbours)
    row.position = row.position + top;
  Expr image = x.wrap(builder.toChannelsLast(x))
                   .reshape({shape[0] * shape[2], shape[3], shape[1]});
  if (!down.neighbours[0].position || !across.neighbours[0].position)
    return x.wrap(nullptr);
  auto pool = options.samples == 0 ? poolElements : poolSamples;
  return x.wrap(builder.toChannelsFirst(pool(image, down, across, options)));
}

} // namespace mlir::precast
