#include "compiler/backends/cpu/kernels/RowRing.h"

#include "compiler/backends/cpu/kernels/Fusions.h"

namespace mlir::precast::cpu {

bool RowRing::suits(graph::FusionOp producer) {
  auto conv = dyn_cast_or_null<graph::ConvOp>(getAnchor(producer));
  if (!conv || conv.getGroups() != 1 || !Geometry::get(conv))
    return false;
  // Other windows may gain more from Winograd's method.
  Axis height = Geometry::get(conv)->height;
  return height.taps == 1 || height.stride > 1;
}

RowRing::RowRing(KernelBuilder &kernel, graph::FusionOp producer,
                 const Axis &window)
    : kernel(kernel), tiles(kernel, producer), window(window),
      rowPixels(graph::getShape(producer.getResult(0)).end()[-2]),
      rowElements(rowPixels * tiles.getGeometry().outputChannels),
      tileRows(tiles.chooseRows(rowPixels)),
      rows{tiles.getGeometry().countPixels(), rowPixels},
      buffer(kernel.allocateScratch(kernel.getF32Type(),
                                    window.getSpan() * rowElements)) {
  tiles.allocate(rows, tileRows);
}

void RowRing::slideTo(const Index &row) {
  Index image = row / window.output, y = row % window.output;
  Index start = window.getStart(y);
  Index end = start + window.getSpan();
  Value follows = kernel.compare(arith::CmpIPredicate::eq,
                                 kernel.exchangeMemo(row + 1), row);
  Value isBelowTop = kernel.compare(arith::CmpIPredicate::ne, y, 0);
  Index missing =
      kernel.select(arith::AndIOp::create(kernel, follows, isBelowTop),
                    max(start, end - window.stride), start);
  kernel.loop({max(missing, 0), min(end, window.input)}, 1,
              [&](const Index &own) { emitRow(image, own); });
}

void RowRing::emitRow(const Index &image, const Index &y) {
  Index row = image * window.input + y;
  Index slot = locate(y);
  tiles.getEpilogue().divert(buffer, slot - row * rowElements);

  // The tiles may see all the images as one.
  bool isOneImage = tiles.getGeometry().batch.is(1);
  Index ownImage = isOneImage ? 0 : image;
  Range pixels = rows.getBlock(isOneImage ? row : y);
  tiles.stage(ownImage, pixels);
  kernel.loop(pixels, tileRows, [&](const Index &first) {
    tiles.emit(ownImage, pixels, first, {0, 1},
               {0, tiles.getGeometry().outputChannels});
  });
}

} // namespace mlir::precast::cpu
