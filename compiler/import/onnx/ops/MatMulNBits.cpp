// ONNX Runtime's matmul over weights of 2, 4 or 8 bits, in blocks.

#include "compiler/import/decompose/Axes.h"
#include "compiler/import/decompose/Products.h"
#include "compiler/import/decompose/Quantization.h"
#include "compiler/import/onnx/ops/Formulas.h"

namespace mlir::precast::onnx {

using Kind = AttributeKind;

namespace {
enum Input : uint8_t { kInput, kWeights, kScales, kZeroPoints, kGroups, kBias };
} // namespace

/// An input as `rows` of `width`, whichever way the model has shaped it.
static Expr readRows(Node &node, Input index, StringRef role, int64_t rows,
                     int64_t width) {
  Expr input = getExpr(node, index);
  if (graph::getElementCount(input) != rows * width)
    return input.fail("expected " + Twine(rows) + " rows of " + Twine(width) +
                      " " + role + ", found the shape " +
                      graph::formatShape(input.getShape()));
  return input.reshape({rows, width});
}

/// The first `count` fields of each row of bytes, from their low bits up.
static Expr unpack(Expr bytes, int64_t bits, int64_t count) {
  if (!bytes)
    return bytes;
  if (!bytes.getType().isUnsignedInteger(8))
    return bytes.fail("expected packed values as uint8, found " +
                      describeElementType(bytes.getType()));
  graph::Builder &builder = bytes.getBuilder();
  int64_t rows = bytes.getShape()[0], width = bytes.getShape()[1];
  int64_t fields = 8 / bits;
  Expr shifts = bytes.wrap(buildPositions(builder, fields, 0, bits))
                    .castTo(bytes.getType());
  Expr values =
      bytes.reshape({rows, width, 1})
          .combine<graph::BitwiseOp>(shifts, graph::BitOperation::ShiftRight) &
      bytes.integer((1 << bits) - 1);
  return bytes.wrap(
      sliceAlong(builder, values.reshape({rows, width * fields}), 1, 0, count));
}

/// Gives [N, K]. Fields of 2 bits are stored as 4.
static Value buildWeights(Node &node, int64_t depth, int64_t columns,
                          int64_t blockSize, int64_t bits) {
  OpBuilder &types = node.getBuilder().getOpBuilder();
  int64_t blocks = llvm::divideCeil(depth, blockSize);
  Expr stored = unpack(readRows(node, kWeights, "bytes of weights", columns,
                                blocks * (blockSize / 8 * bits)),
                       bits, depth);
  Expr scales = readRows(node, kScales, "scales", columns, blocks);
  Expr zeroPoints = getExpr(node, kZeroPoints);
  unsigned storedBits = std::max<int64_t>(bits, 4);
  Type storage = types.getIntegerType(storedBits, /*isSigned=*/false);
  if (!zeroPoints) {
    // The zero point is then the middle, which signed values need not store.
    stored = stored - stored.integer(1 << (bits - 1));
    stored = stored.castTo(types.getI8Type());
    storage = types.getIntegerType(storedBits);
  } else if (zeroPoints.isFloat()) {
    zeroPoints = readRows(node, kZeroPoints, "zero points", columns, blocks);
  } else {
    zeroPoints = unpack(readRows(node, kZeroPoints, "bytes of zero points",
                                 columns, llvm::divideCeil(blocks * bits, 8)),
                        bits, blocks)
                     .castTo(storage);
  }
  if (node.getInput(kZeroPoints) && !zeroPoints)
    return nullptr;
  return node.getBuilder().dequantizeBlocks(stored.castTo(storage), scales,
                                            zeroPoints, {1, blockSize});
}

/// `accuracy_level` only allows less precision than the f32 used here.
static LogicalResult convertMatMulNBits(Node &node) {
  int64_t depth = node.getInt("K"), columns = node.getInt("N");
  int64_t blockSize = node.getInt("block_size"), bits = node.getInt("bits", 4);
  if (bits != 2 && bits != 4 && bits != 8)
    return node.emitError() << "expected 2, 4 or 8 bits, found " << bits;
  if (blockSize < 16 || !llvm::isPowerOf2_64(blockSize) || depth < 1 ||
      columns < 1 || !graph::isValidShape({depth, columns}) ||
      !graph::isValidShape({blockSize, columns}))
    return node.emitError()
           << "weights cannot have K = " << depth << " and N = " << columns
           << " in blocks of " << blockSize;
  if (node.getInput(kGroups) || node.getInt("weight_prepacked"))
    return node.emitError()
           << "\"g_idx\" and \"weight_prepacked\" are not supported";

  graph::Builder &builder = node.getBuilder();
  Value weights = builder.transposeMatrices(
      buildWeights(node, depth, columns, blockSize, bits));
  if (!weights)
    return failure();
  Expr product(builder, buildMatMul(builder, node.getInput(kInput), weights));
  return node.addResult(node.getInput(kBias) ? product + getExpr(node, kBias)
                                             : product);
}

ArrayRef<Converter> getMatMulNBitsConverters() {
  static const Converter rows[] = {
      {"com.microsoft:MatMulNBits",
       7,
       {3, 6},
       onFloats<convertMatMulNBits>,
       {{"K", Kind::Int, kRequired},
        {"N", Kind::Int, kRequired},
        {"accuracy_level", Kind::Int},
        {"bits", Kind::Int},
        {"block_size", Kind::Int, kRequired},
        {"weight_prepacked", Kind::Int}}},
  };
  return rows;
}

} // namespace mlir::precast::onnx
