#include "compiler/backends/qnn/Faults.h"
#include "compiler/backends/qnn/rewrites/Rewrites.h"
#include "dialects/graph/Constants.h"
#include "dialects/graph/Window.h"

namespace mlir::precast::qnn {

using namespace graph;

static Shape insert(ArrayRef<int64_t> values, size_t position, int64_t value) {
  Shape result(values);
  result.insert(result.begin() + position, value);
  return result;
}

/// From one spatial axis to a height of 1 and a width.
template <typename Op>
static Value addHeight(Op op, graph::Builder &builder) {
  if (getShape(op).size() != 3)
    return nullptr;
  SmallVector<Value> operands(op->getOperands());
  if constexpr (std::is_same_v<Op, ConvOp>) {
    if (!getConstantAttr(op.getFilter()))
      return nullptr;
    operands[1] = builder.rearrangeConstant(
        op.getFilter(), /*axis=*/3,
        [&](Value stored) { return builder.expandToRank(stored, 4); });
  }
  operands[0] =
      builder.reshape(op.getInput(), insert(getShape(op.getInput()), 1, 1));
  Value result = builder.rebuild(op, operands, [&](Operation *copy) {
    auto window = cast<Op>(copy);
    window.setStrides(insert(op.getStrides(), 0, 1));
    window.setDilations(insert(op.getDilations(), 0, 1));
    window.setPadsBefore(insert(op.getPadsBefore(), 0, 0));
    window.setPadsAfter(insert(op.getPadsAfter(), 0, 0));
    if constexpr (!std::is_same_v<Op, ConvOp>)
      window.setSize(insert(op.getSize(), 0, 1));
  });
  return builder.reshape(result, getShape(op));
}

template <typename Op>
static Window getWindow(Op op) {
  if constexpr (std::is_same_v<Op, ConvOp>)
    return Window::ofConv(op);
  else
    return Window::ofPool(op);
}

/// Along an axis of one tap, a dilation means nothing.
template <typename Op>
static Value dropIdleDilation(Op op, graph::Builder &builder) {
  Window window = getWindow(op);
  Shape dilations(window.dilations);
  for (auto [dilation, taps] : llvm::zip(dilations, window.size))
    dilation = taps == 1 ? 1 : dilation;
  if (ArrayRef(dilations) == window.dilations)
    return nullptr;
  return builder.rebuild(op, op->getOperands(), [&](Operation *copy) {
    cast<Op>(copy).setDilations(dilations);
  });
}

/// The HTP takes a stride or a dilation, but not both.
static Value separateStride(ConvOp op, graph::Builder &builder) {
  auto isOne = [](int64_t value) { return value == 1; };
  if (getShape(op).size() != 4 || llvm::all_of(op.getStrides(), isOne) ||
      llvm::all_of(op.getDilations(), isOne) || getElementCount(op) == 0)
    return nullptr;
  Value dense = builder.rebuild(op, op->getOperands(), [](Operation *copy) {
    cast<ConvOp>(copy).setStrides({1, 1});
  });
  return builder.slice(dense, Shape(4, 0),
                       {1, op.getStrides()[0], op.getStrides()[1], 1},
                       getShape(op));
}

/// The padding after each axis that the last window reaches.
static Shape getUsedPadding(Operation *op, const Window &window) {
  Shape after;
  for (auto [axis, stride] : llvm::enumerate(window.strides)) {
    int64_t reach = (getShape(op->getResult(0))[axis + 1] - 1) * stride +
                    window.getSpan(axis);
    after.push_back(
        std::max<int64_t>(0, reach - window.padsBefore[axis] -
                                 getShape(op->getOperand(0))[axis + 1]));
  }
  return after;
}

/// Padding that no window reaches misleads the HTP on small inputs.
static Value trimPadding(ConvOp op, graph::Builder &builder) {
  Shape after = getUsedPadding(op, Window::ofConv(op));
  // Where it is the same on both sides, the HTP knows it best.
  if (ArrayRef(after) == op.getPadsAfter() ||
      op.getPadsBefore() == op.getPadsAfter() || getElementCount(op) == 0)
    return nullptr;
  return builder.rebuild(op, op->getOperands(), [&](Operation *copy) {
    cast<ConvOp>(copy).setPadsAfter(after);
  });
}

/// For each position along `axis`, how many of its window's taps are counted.
static SmallVector<int64_t> countTaps(AvgPoolOp op, size_t axis) {
  int64_t before = op.getPadsBefore()[axis],
          extent = getShape(op.getInput())[axis + 1];
  int64_t first = op.getCountPads() ? -before : 0;
  int64_t end = extent + (op.getCountPads() ? op.getPadsAfter()[axis] : 0);
  return llvm::map_to_vector(
      llvm::seq(getShape(op)[axis + 1]), [&](int64_t position) -> int64_t {
        return llvm::count_if(llvm::seq(op.getSize()[axis]), [&](int64_t tap) {
          int64_t place = position * op.getStrides()[axis] +
                          tap * op.getDilations()[axis] - before;
          return place >= first && place < end;
        });
      });
}

/// A depthwise convolution sums each window, and a factor for each position
/// makes that an average.
static Value averageByConvolving(AvgPoolOp op, graph::Builder &builder) {
  Window window = Window::ofPool(op);
  if (getShape(op).size() != 4 || !getElementType(op).isF32() ||
      averagesSoundly(op) || getElementCount(op) == 0 ||
      !isPaddingNarrow(window))
    return nullptr;
  auto area = static_cast<float>(llvm::product_of(window.size));
  std::vector<float> factors;
  SmallVector<int64_t> columns = countTaps(op, 1);
  for (int64_t rowTaps : countTaps(op, 0))
    for (int64_t columnTaps : columns)
      factors.push_back(area / static_cast<float>(rowTaps * columnTaps));
  if (llvm::is_contained(factors, INFINITY))
    return nullptr;
  ArrayRef<int64_t> shape = getShape(op);
  Value filter =
      builder.broadcast(builder.constant(1 / area, {}),
                        {window.size[0], window.size[1], 1, shape[3]});
  Value sums = builder.create<ConvOp>(
      op.getInput(), filter, /*bias=*/Value(), window.strides, window.dilations,
      window.padsBefore, ArrayRef(getUsedPadding(op, window)), shape[3]);
  if (llvm::all_of(factors, [](float factor) { return factor == 1; }))
    return sums;
  return builder.binary<MulOp>(
      sums, builder.constant(factors, {1, shape[1], shape[2], 1}));
}

/// QNN's ceiling may add a window that ONNX's does not. Padding says the same
/// with no rounding. An average takes that way only if it needs none.
template <typename Op>
static Value padInsteadOfRounding(Op op, graph::Builder &builder) {
  if (!op.getCeilMode() || llvm::product_of(op.getDilations()) != 1 ||
      getShape(op).size() != 4 || getElementCount(op) == 0)
    return nullptr;
  Shape after = getUsedPadding(op, Window::ofPool(op));
  if (std::is_same_v<Op, AvgPoolOp> && llvm::sum_of(after) != 0)
    return nullptr;
  return builder.rebuild(op, op->getOperands(), [&](Operation *copy) {
    cast<Op>(copy).setPadsAfter(after);
    cast<Op>(copy).setCeilMode(false);
  });
}

template <typename Op>
static void addPoolRewrites(RewritePatternSet &patterns) {
  addRewrite<Op>(patterns, addHeight<Op>);
  addRewrite<Op>(patterns, dropIdleDilation<Op>);
  addRewrite<Op>(patterns, padInsteadOfRounding<Op>);
}

void addWindowRewrites(RewritePatternSet &patterns) {
  addRewrite<ConvOp>(patterns, addHeight<ConvOp>);
  addRewrite<ConvOp>(patterns, dropIdleDilation<ConvOp>);
  addRewrite<ConvOp>(patterns, separateStride);
  addRewrite<ConvOp>(patterns, trimPadding);
  addPoolRewrites<AvgPoolOp>(patterns);
  addRewrite<AvgPoolOp>(patterns, averageByConvolving);
  addPoolRewrites<MaxPoolOp>(patterns);
}

} // namespace mlir::precast::qnn
