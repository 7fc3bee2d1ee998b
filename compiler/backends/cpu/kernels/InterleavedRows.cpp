#include "compiler/backends/cpu/kernels/InterleavedRows.h"

#include "compiler/backends/cpu/kernels/RegisterTile.h"

namespace mlir::precast::cpu {

InterleavedRows::InterleavedRows(KernelBuilder &kernel,
                                 const Geometry &geometry,
                                 const StagedInput &input, const Panels &panels,
                                 Arithmetic arithmetic, int64_t tileRows,
                                 const Blocking &blocks)
    : kernel(kernel), geometry(geometry), input(input), panels(panels),
      depth(arithmetic.getDepth()), tileRows(tileRows), blocks(blocks),
      buffer(kernel.allocateScratch(arithmetic.getOperandType(kernel),
                                    llvm::alignTo(blocks.size, tileRows) *
                                        geometry.groups * panels.depth)) {}

Index InterleavedRows::locate(const Range &pixels, const Index &pixel,
                              const Index &group, const Index &position) const {
  Index tile = (pixel - pixels.begin) * (geometry.groups * panels.depth);
  return tile + (group * panels.depth + position) * tileRows;
}

void InterleavedRows::gather(Index image, Range pixels) {
  int64_t runs = panels.depth / panels.paddedRun;
  kernel.loop(pixels, tileRows, [&](Index first) {
    auto windows = llvm::map_to_vector(
        RegisterTile::getRows(first, tileRows, blocks, pixels),
        [&](const Index &pixel) { return input.locate(image, pixels, pixel); });
    kernel.loop({0, geometry.groups * runs}, 1, [&](const Index &index) {
      Index group = index / runs, run = index % runs;
      Index source = input.locateRun(group, run / panels.runsPerRow,
                                     run % panels.runsPerRow);
      Index target = locate(pixels, first, group, run * panels.paddedRun);
      kernel.loop({0, panels.paddedRun}, depth, [&](const Index &step) {
        for (int64_t row : llvm::seq(tileRows))
          kernel.store(kernel.load(input.getBuffer(),
                                   windows[row] + source + step, depth),
                       buffer, target + step * tileRows + row * depth);
      });
    });
  });
}

} // namespace mlir::precast::cpu
