#include "compiler/backends/cpu/kernels/Geometry.h"

#include "dialects/graph/Window.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::precast::cpu {

using namespace graph;

/// How many taps lie before `limit` when the first is at `start`.
static Index countTapsBefore(const Axis &axis, Index start, int64_t limit) {
  return min((max(limit - start, 0) + (axis.dilation - 1)) / axis.dilation,
             axis.taps);
}

Range Axis::getTapsInside(Index position) const {
  if (!isPadded())
    return {0, taps};
  Index start = getStart(position);
  return {countTapsBefore(*this, start, 0),
          countTapsBefore(*this, start, input)};
}

Range Axis::getTapsInsidePadding(Index position) const {
  if (!isPadded())
    return {0, taps};
  return {0, countTapsBefore(*this, getStart(position), input + padAfter)};
}

static std::optional<Geometry> fromWindow(Operation *op, const Window &window,
                                          int64_t groups = 1) {
  ArrayRef<int64_t> input = getShape(op->getOperand(0));
  ArrayRef<int64_t> output = getShape(op->getResult(0));
  auto getAxis = [&](size_t axis) {
    return Axis{input[axis + 1],        output[axis + 1],
                window.size[axis],      window.strides[axis],
                window.dilations[axis], window.padsBefore[axis],
                window.padsAfter[axis]};
  };
  size_t axes = window.size.size();
  if (axes > 2)
    return std::nullopt;
  return Geometry{input.front(),     axes == 2 ? getAxis(0) : Axis(),
                  getAxis(axes - 1), input.back(),
                  output.back(),     groups};
}

static std::optional<Geometry> fromMatMul(Operation *op) {
  ArrayRef<int64_t> lhs = getShape(op->getOperand(0));
  ArrayRef<int64_t> rhs = getShape(op->getOperand(1));
  if (llvm::product_of(rhs.drop_back(2)) != 1)
    return std::nullopt;
  int64_t rows = llvm::product_of(lhs.drop_back());
  return Geometry{1, Axis{rows, rows}, Axis(), lhs.back(), rhs.back()};
}

static std::optional<Geometry> fromMean(ReduceMeanOp op) {
  ArrayRef<int64_t> input = getShape(op.getInput());
  ArrayRef<int64_t> output = op.getType().getShape();
  size_t first = 0;
  size_t last = input.size();
  while (first < last && input[first] == output[first])
    ++first;
  while (first < last && input[last - 1] == output[last - 1])
    --last;
  if (llvm::product_of(output.slice(first, last - first)) != 1)
    return std::nullopt;
  int64_t count = llvm::product_of(input.slice(first, last - first));
  int64_t channels = llvm::product_of(input.drop_front(last));
  return Geometry{llvm::product_of(input.take_front(first)), Axis(),
                  Axis{count, 1, count}, channels, channels};
}

std::optional<Geometry> Geometry::get(Operation *op) {
  return TypeSwitch<Operation *, std::optional<Geometry>>(op)
      .Case([](ConvOp conv) {
        return fromWindow(conv, Window::ofConv(conv), conv.getGroups());
      })
      .Case<MaxPoolOp, AvgPoolOp>(
          [](auto pool) { return fromWindow(pool, Window::ofPool(pool)); })
      .Case<BlockMatMulOp, MatMulOp>(fromMatMul)
      .Case<ReduceMeanOp>(fromMean)
      .Default(std::nullopt);
}

Index locateMatrix(Value operand, ArrayRef<int64_t> batchShape, Index batch) {
  ArrayRef<int64_t> own = getShape(operand);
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

} // namespace mlir::precast::cpu
