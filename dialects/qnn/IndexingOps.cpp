#include "dialects/qnn/Shapes.h"

namespace mlir::precast::qnn {

LogicalResult GatherOp::verify() {
  if (failed(verifyAxis(*this, getAxis(), getInput())))
    return failure();
  if (getShape(getIndices()).empty())
    return emitOpError("expected indices with at least one axis");
  ArrayRef<int64_t> input = getShape(getInput());
  Shape expected(input.take_front(getAxis()));
  llvm::append_range(expected, getShape(getIndices()));
  llvm::append_range(expected, input.drop_front(getAxis() + 1));
  return verifyResultShape(*this, expected);
}

LogicalResult GatherElementsOp::verify() {
  if (failed(verifyAxis(*this, getAxis(), getInput())))
    return failure();
  ArrayRef<int64_t> input = getShape(getInput()),
                    indices = getShape(getIndices());
  bool fits = indices.size() == input.size();
  for (size_t axis = 0; fits && axis < input.size(); ++axis)
    fits = axis == getAxis() || indices[axis] <= input[axis];
  if (!fits)
    return emitOpError() << "indices of " << formatShape(indices)
                         << " do not suit " << formatShape(input);
  return verifyResultShape(*this, indices);
}

LogicalResult ScatterNdOp::verify() {
  ArrayRef<int64_t> input = getShape(getInput()),
                    indices = getShape(getIndices());
  if (indices.empty() || indices.back() > static_cast<int64_t>(input.size()))
    return emitOpError() << "indices of " << formatShape(indices)
                         << " do not suit " << formatShape(input);
  Shape updates(indices.drop_back());
  llvm::append_range(updates, input.drop_front(indices.back()));
  if (getShape(getUpdates()) != ArrayRef(updates))
    return emitOpError() << "expected updates of shape " << formatShape(updates)
                         << ", found " << formatShape(getShape(getUpdates()));
  return verifyResultShape(*this, input);
}

} // namespace mlir::precast::qnn
