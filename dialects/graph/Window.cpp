#include "dialects/graph/Window.h"

#include "mlir/IR/Diagnostics.h"

namespace mlir::precast::graph {

/// Keeps products of a window's attributes far from overflow.
static constexpr int64_t kMaxWindowValue = 1 << 24;

static LogicalResult checkList(StringRef name, ArrayRef<int64_t> values,
                               size_t count, int64_t least,
                               std::optional<Location> loc) {
  if (values.size() != count)
    return emitOptionalError(loc, "expected ", name, " for ", count,
                             " spatial axes, found ", formatShape(values));
  for (int64_t value : values)
    if (value < least || value > kMaxWindowValue)
      return emitOptionalError(loc, "expected ", name, " from ", least, " to ",
                               kMaxWindowValue, ", found ",
                               formatShape(values));
  return success();
}

FailureOr<Extents> Window::inferShape(const Extents &input,
                                      std::optional<Location> loc) const {
  if (input.size() < 3 || input.size() > 5)
    return emitOptionalError(loc, "expected an input of rank 3 to 5, found ",
                             formatShape(input));
  size_t axes = input.size() - 2;
  if (failed(checkList("window sizes", size, axes, 1, loc)) ||
      failed(checkList("strides", strides, axes, 1, loc)) ||
      failed(checkList("dilations", dilations, axes, 1, loc)) ||
      failed(checkList("pads", padsBefore, axes, 0, loc)) ||
      failed(checkList("pads", padsAfter, axes, 0, loc)))
    return failure();

  Extents result(input);
  for (size_t axis = 0; axis < axes; ++axis) {
    Extent end = padsBefore[axis] + input[axis + 1];
    Extent padded = end + padsAfter[axis];
    Extent slack = padded - getSpan(axis);
    Extent steps = floorDiv(slack, strides[axis]);
    if (ceilMode) {
      steps = ceilDiv(slack, strides[axis]);
      steps = max(steps - 1, min(steps, floorDiv(end - 1, strides[axis])));
    }
    if (steps.getMax() < 0)
      return emitOptionalError(
          loc, "the window spans ", getSpan(axis), " along spatial axis ", axis,
          ", but the padded input has only ", padded.str());
    result[axis + 1] = steps + 1;
  }
  return result;
}

void Window::appendTo(SmallVectorImpl<int64_t> &ints) const {
  for (ArrayRef<int64_t> list : {strides, dilations, padsBefore, padsAfter})
    llvm::append_range(ints, list);
}

} // namespace mlir::precast::graph
