// A float matmul whose right side is computed or has a batch, as in attention.
// There is nothing to pack ahead of time, so a tile reads its columns in place.

#include "compiler/backends/cpu/kernels/Generators.h"
#include "compiler/backends/cpu/kernels/RegisterTile.h"

namespace mlir::precast::cpu {

static constexpr int64_t kTileVectors = 2;

/// Each item reads all of a right side, so it has this many tiles of rows.
static constexpr int64_t kTilesPerItem = 8;

/// Where the matrix of `operand` starts that goes with one of the result's.
static Index locateMatrix(Value operand, ArrayRef<int64_t> batchShape,
                          Index batch) {
  ArrayRef<int64_t> own = graph::getShape(operand);
  int64_t stride = llvm::product_of(own.take_back(2));
  if (own.drop_back(2) == batchShape)
    return batch * stride;
  Index offset = 0;
  for (size_t axis = batchShape.size(); axis-- > 0;) {
    offset = offset + batch % own[axis] * stride;
    batch = batch / batchShape[axis];
    stride *= own[axis];
  }
  return offset;
}

void generateBatchMatMul(KernelBuilder &kernel, graph::FusionOp fusion) {
  auto op = cast<graph::MatMulOp>(getAnchor(fusion));
  ArrayRef<int64_t> shape = op.getType().getShape();
  ArrayRef<int64_t> batchShape = shape.drop_back(2);
  int64_t rows = shape[shape.size() - 2];
  int64_t columns = shape.back();
  int64_t depth = graph::getShape(op.getLhs()).back();
  int64_t lanes = kernel.getTarget().getLanes();
  int64_t tileRows = RegisterTile::chooseRows(kernel.getTarget(), Arithmetic(),
                                              kTileVectors, rows);
  Blocking blocks = Blocking::balance(rows, kTilesPerItem * tileRows, tileRows);

  SumFinisher finisher(kernel, fusion);
  Value lhs = kernel.getInput(op.getLhs());
  Value rhs = kernel.getInput(op.getRhs());
  auto emitTile = [&](Index batch, Index first, Index column, int64_t width) {
    Index lhsStart = locateMatrix(op.getLhs(), batchShape, batch);
    Index rhsStart = locateMatrix(op.getRhs(), batchShape, batch) + column;
    SmallVector<Index> lhsRows, outputRows;
    for (Index row : RegisterTile::getRows(first, tileRows, rows)) {
      lhsRows.push_back(lhsStart + row * depth);
      outputRows.push_back(batch * rows + row);
    }
    RegisterTile tile(kernel, finisher, Arithmetic(), tileRows, column, width);
    tile.loop({0, depth}, 1, [&](Index step) {
      SmallVector<Value> factors;
      for (int64_t vector = 0; vector < tile.getVectorCount(); ++vector) {
        Index offset = rhsStart + step * columns + vector * lanes;
        factors.push_back(kernel.resize(
            kernel.load(rhs, offset, tile.getWidth(vector)), lanes));
      }
      for (auto [row, start] : llvm::enumerate(lhsRows)) {
        Value value = kernel.loadSplat(lhs, start + step, lanes);
        for (auto [vector, factor] : llvm::enumerate(factors))
          tile.addProduct(row, vector, value, factor);
      }
    });
    tile.finish(outputRows);
  };

  kernel.forEachItem(
      llvm::product_of(batchShape) * blocks.getCount(), [&](Index item) {
        Index batch = item / blocks.getCount();
        Range block = blocks.getBlock(item % blocks.getCount());
        kernel.forEachVector({0, columns}, columns, kTileVectors * lanes,
                             [&](Index column, int64_t width) {
                               kernel.loop(block, tileRows, [&](Index first) {
                                 emitTile(batch, first, column, width);
                               });
                             });
      });
}

} // namespace mlir::precast::cpu
