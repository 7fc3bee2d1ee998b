#include "compiler/backends/cpu/kernels/Geometry.h"

#include "dialects/graph/Window.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::precast::cpu {

using namespace graph;

/// How many taps lie before `limit` when the first is at `start`.
static Index countTapsBefore(const Axis &axis, const Index &start,
                             const Index &limit) {
  return min((max(limit - start, 0) + (axis.dilation - 1)) / axis.dilation,
             axis.taps);
}

Range Axis::getTapsInside(const Index &position) const {
  if (!isPadded())
    return {0, taps};
  Index start = getStart(position);
  return {countTapsBefore(*this, start, 0),
          countTapsBefore(*this, start, input)};
}

Range Axis::getTapsInsidePadding(const Index &position) const {
  if (!isPadded())
    return {0, taps};
  return {0, countTapsBefore(*this, getStart(position), input + padAfter)};
}

static std::optional<Geometry> fromWindow(Operation *op, const Window &window,
                                          int64_t groups = 1) {
  Extents input = getExtents(op->getOperand(0));
  Extents output = getExtents(op->getResult(0));
  auto getAxis = [&](size_t axis) {
    return Axis{input[axis + 1],        output[axis + 1],
                window.size[axis],      window.strides[axis],
                window.dilations[axis], window.padsBefore[axis],
                window.padsAfter[axis]};
  };
  size_t axes = window.size.size();
  if (axes > 2 || input.back().varies())
    return std::nullopt;
  return Geometry{input.front(),          axes == 2 ? getAxis(0) : Axis(),
                  getAxis(axes - 1),      input.back().getMax(),
                  output.back().getMax(), groups};
}

static std::optional<Geometry> fromMatMul(Operation *op) {
  ArrayRef<int64_t> lhs = getShape(op->getOperand(0));
  ArrayRef<int64_t> rhs = getShape(op->getOperand(1));
  if (llvm::product_of(rhs.drop_back(2)) != 1)
    return std::nullopt;
  Index rows = getExtents(op->getOperand(0)).drop_back().getProduct();
  return Geometry{1, Axis{rows, rows}, Axis(), lhs.back(), rhs.back()};
}

static std::optional<Geometry> fromMean(ReduceMeanOp op) {
  Extents input = getExtents(op.getInput()), output = getExtents(op.getType());
  size_t first = 0;
  size_t last = input.size();
  while (first < last && input[first] == output[first])
    ++first;
  while (first < last && input[last - 1] == output[last - 1])
    --last;
  Extent count = input.slice(first, last - first).getProduct();
  std::optional<int64_t> channels =
      input.drop_front(last).getProduct().getConstant();
  if (output.slice(first, last - first).getProduct() != 1 || !channels)
    return std::nullopt;
  return Geometry{input.take_front(first).getProduct(), Axis(),
                  Axis{count, 1, count.getMax()}, *channels, *channels};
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

Index locateMatrix(Value operand, const Extents &batchShape, Index batch) {
  Extents own = getExtents(operand);
  Index stride = own.take_back(2).getProduct();
  if (own.drop_back(2) == batchShape)
    return batch * stride;
  Index offset = 0;
  for (size_t axis = batchShape.size(); axis-- > 0;) {
    offset = offset + batch % own[axis] * stride;
    batch = batch / batchShape[axis];
    stride = stride * own[axis];
  }
  return offset;
}

} // namespace mlir::precast::cpu
