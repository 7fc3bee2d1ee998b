// A matmul whose right side is computed or has a batch.
// There is nothing to pack ahead of time, so a tile reads its columns in place.

#include "compiler/backends/cpu/kernels/Centering.h"
#include "compiler/backends/cpu/kernels/Fusions.h"
#include "compiler/backends/cpu/kernels/Generators.h"
#include "compiler/backends/cpu/kernels/Geometry.h"
#include "compiler/backends/cpu/kernels/OutputTile.h"

namespace mlir::precast::cpu {

static constexpr int64_t kTileVectors = 2;

/// Each item reads all of a right side, so it has this many tiles of rows.
static constexpr int64_t kTilesPerItem = 8;

void generateBatchMatMul(KernelBuilder &kernel, graph::FusionOp fusion) {
  auto op = cast<graph::MatMulOp>(getAnchor(fusion));
  graph::Extents batchShape = getBatch(op);
  Index rows = getRows(op), columns = getColumns(op),
        depth = getColumns(op.getLhs());
  int64_t lanes = kernel.getTarget().getLanes();
  bool isQuantized = graph::isQuantized(op.getLhs());
  Arithmetic arithmetic =
      isQuantized ? Arithmetic::forPlainIntegers(op) : Arithmetic();
  int64_t tileRows = RegisterTile::chooseRows(kernel.getTarget(), arithmetic,
                                              kTileVectors, rows.getMax());
  Blocking blocks = Blocking::balance(rows, kTilesPerItem * tileRows, tileRows);
  Blocking parts = Blocking::balance(
      depth, std::min(depth.getMax(), arithmetic.maxUnflushed));

  SumFinisher finisher(kernel, fusion);
  Value lhs = kernel.getInput(op.getLhs());
  Value rhs = kernel.getInput(op.getRhs());
  auto center = [&](Value tensor, Value stored) -> Value {
    return isQuantized ? centerIntegers(kernel, tensor, stored) : stored;
  };

  auto emitTile = [&](const Index &batch, const Index &first,
                      const Index &column, int64_t width) {
    Index lhsStart = locateMatrix(op.getLhs(), batchShape, batch);
    Index rhsStart = locateMatrix(op.getRhs(), batchShape, batch) + column;
    SmallVector<Index> lhsRows, outputRows;
    for (const Index &row : RegisterTile::getRows(first, tileRows, rows)) {
      lhsRows.push_back(lhsStart + row * depth);
      outputRows.push_back(batch * rows + row);
    }
    OutputTile tile(kernel, finisher, arithmetic, tileRows, column, width);
    auto addStep = [&](const Index &step) {
      SmallVector<Value> factors;
      for (int64_t vector = 0; vector < tile.getVectorCount(); ++vector) {
        Index offset = rhsStart + step * columns + vector * lanes;
        Value stored = kernel.load(rhs, offset, tile.getWidth(vector));
        factors.push_back(center(op.getRhs(), kernel.resize(stored, lanes)));
      }
      for (auto [row, start] : llvm::enumerate(lhsRows)) {
        Value value =
            center(op.getLhs(), kernel.loadSplat(lhs, start + step, lanes));
        for (auto [vector, factor] : llvm::enumerate(factors))
          tile.addProduct(row, vector, value, factor);
      }
    };
    tile.loop({0, parts.getCount()}, 1, [&](const Index &part) {
      tile.loop(parts.getBlock(part), 1, addStep);
      tile.flush();
    });
    tile.finish(outputRows, !blocks.isDivisibleBy(tileRows));
  };

  kernel.forEachItem(
      batchShape.getProduct() * blocks.getCount(), [&](const Index &item) {
        Index batch = item / blocks.getCount();
        Range block = blocks.getBlock(item % blocks.getCount());
        kernel.forEachVector({0, columns}, columns, kTileVectors * lanes,
                             [&](Index column, int64_t width) {
                               kernel.loop(
                                   block, tileRows, [&](const Index &first) {
                                     emitTile(batch, first, column, width);
                                   });
                             });
      });
}

} // namespace mlir::precast::cpu
