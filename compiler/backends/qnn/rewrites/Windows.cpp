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

/// For each position along `axis`: the taps inside the input, over those inside
/// the padding.
static SmallVector<float> getShares(AvgPoolOp op, size_t axis) {
  int64_t extent = getShape(op.getInput())[axis + 1], size = op.getSize()[axis];
  return llvm::map_to_vector(
      llvm::seq(getShape(op)[axis + 1]), [&](int64_t position) {
        int64_t start =
            position * op.getStrides()[axis] - op.getPadsBefore()[axis];
        int64_t inside =
            std::min(start + size, extent) - std::max<int64_t>(start, 0);
        return static_cast<float>(inside) /
               (std::min(start + size, extent + op.getPadsAfter()[axis]) -
                start);
      });
}

/// An average that counts padding is one that does not, times a share.
static Value scaleInsteadOfCounting(AvgPoolOp op, graph::Builder &builder) {
  if (getShape(op).size() != 4 || !getElementType(op).isF32() ||
      llvm::product_of(op.getDilations()) != 1 || countsPaddingSoundly(op) ||
      getElementCount(op) == 0 || !isPaddingNarrow(Window::ofPool(op)))
    return nullptr;
  std::vector<float> shares;
  for (float row : getShares(op, 0))
    for (float column : getShares(op, 1))
      shares.push_back(row * column);
  Value average = builder.rebuild(op, op.getInput(), [](Operation *copy) {
    cast<AvgPoolOp>(copy).setCountPads(false);
  });
  return builder.binary<MulOp>(
      average,
      builder.constant(shares, {1, getShape(op)[1], getShape(op)[2], 1}));
}

/// QNN's ceiling may add a window that ONNX's does not. Where padding does not
/// count, more of it says the same with no rounding.
template <typename Op>
static Value padInsteadOfRounding(Op op, graph::Builder &builder) {
  if (!op.getCeilMode() || llvm::product_of(op.getDilations()) != 1 ||
      getShape(op).size() != 4 || getElementCount(op) == 0)
    return nullptr;
  Window window = Window::ofPool(op);
  Shape after = getUsedPadding(op, window);
  if constexpr (std::is_same_v<Op, AvgPoolOp>)
    if (op.getCountPads() &&
        (after[0] > window.padsAfter[0] || after[1] > window.padsAfter[1]))
      return nullptr;
  return builder.rebuild(op, op->getOperands(), [&](Operation *copy) {
    cast<Op>(copy).setPadsAfter(after);
    cast<Op>(copy).setCeilMode(false);
  });
}

/// A lone window is as well without its padding, which the HTP would count.
static Value shrinkLoneWindow(AvgPoolOp op, graph::Builder &builder) {
  Window window = Window::ofPool(op);
  if (op.getCountPads() || llvm::product_of(op.getDilations()) != 1 ||
      !isPaddingNarrow(window) || getElementCount(op) == 0)
    return nullptr;
  Shape size(window.size), before(window.padsBefore), after(window.padsAfter),
      strides(window.strides);
  for (size_t axis = 0; axis < size.size(); ++axis)
    if (int64_t extent = getShape(op.getInput())[axis + 1];
        getShape(op)[axis + 1] == 1 && before[axis] + after[axis] > 0) {
      size[axis] = std::min(size[axis] - before[axis], extent);
      strides[axis] = extent;
      before[axis] = after[axis] = 0;
    }
  if (ArrayRef(before) == window.padsBefore &&
      ArrayRef(after) == window.padsAfter)
    return nullptr;
  return builder.rebuild(op, op.getInput(), [&](Operation *copy) {
    auto pool = cast<AvgPoolOp>(copy);
    pool.setSize(size);
    pool.setStrides(strides);
    pool.setPadsBefore(before);
    pool.setPadsAfter(after);
  });
}

/// One more axis, which is not padded, becomes the last.
static Value addLastAxis(PadOp op, const Fleet &fleet,
                         graph::Builder &builder) {
  size_t rank = getShape(op).size();
  if (padsSoundly(op) || static_cast<int64_t>(rank) >= fleet.getMaxRank("Pad"))
    return nullptr;
  Value padded = builder.pad(
      builder.reshape(op.getInput(), insert(getShape(op.getInput()), rank, 1)),
      insert(op.getBefore(), rank, 0), insert(op.getAfter(), rank, 0),
      op.getValue().convertToFloat());
  return builder.reshape(padded, getShape(op));
}

template <typename Op>
static void addPoolRewrites(RewritePatternSet &patterns) {
  addRewrite<Op>(patterns, addHeight<Op>);
  addRewrite<Op>(patterns, dropIdleDilation<Op>);
  addRewrite<Op>(patterns, padInsteadOfRounding<Op>);
}

void addWindowRewrites(RewritePatternSet &patterns, const Fleet &fleet) {
  addRewrite<ConvOp>(patterns, addHeight<ConvOp>);
  addRewrite<ConvOp>(patterns, dropIdleDilation<ConvOp>);
  addRewrite<ConvOp>(patterns, separateStride);
  addRewrite<ConvOp>(patterns, trimPadding);
  addRewrite<PadOp>(patterns, [fleet](PadOp op, graph::Builder &builder) {
    return addLastAxis(op, fleet, builder);
  });
  addRewrite<AvgPoolOp>(patterns, scaleInsteadOfCounting);
  addRewrite<AvgPoolOp>(patterns, shrinkLoneWindow);
  addPoolRewrites<AvgPoolOp>(patterns);
  addPoolRewrites<MaxPoolOp>(patterns);
}

} // namespace mlir::precast::qnn
