#include "dialects/qnn/Shapes.h"

namespace mlir::precast::qnn {

template <typename Op>
static LogicalResult verifyResize(Op op) {
  if (op.getAlignCorners() && op.getHalfPixelCenters())
    return op.emitOpError(
        "cannot have both align_corners and half_pixel_centers");
  ArrayRef<int64_t> input = getShape(op.getInput()), result = getShape(op);
  return verifyResultShape(op, {input[0], result[1], result[2], input[3]});
}

LogicalResult ResizeBilinearOp::verify() { return verifyResize(*this); }

LogicalResult ResizeNearestNeighborOp::verify() { return verifyResize(*this); }

static LogicalResult verifyBlocks(Operation *op, ArrayRef<int64_t> block,
                                  ArrayRef<int64_t> deep,
                                  ArrayRef<int64_t> wide) {
  if (failed(verifyCounts(op, "block_size", block, 2)))
    return failure();
  int64_t area = block[0] * block[1];
  if (deep[3] % area != 0 ||
      wide != ArrayRef<int64_t>{deep[0], deep[1] * block[0], deep[2] * block[1],
                                deep[3] / area})
    return op->emitOpError()
           << formatShape(deep) << " is not " << formatShape(wide)
           << " in blocks of " << formatShape(block);
  return success();
}

LogicalResult DepthToSpaceOp::verify() {
  return verifyBlocks(*this, getBlockSize(), getShape(getInput()),
                      getShape(getResult()));
}

LogicalResult SpaceToDepthOp::verify() {
  return verifyBlocks(*this, getBlockSize(), getShape(getResult()),
                      getShape(getInput()));
}

} // namespace mlir::precast::qnn
