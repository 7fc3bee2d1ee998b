#include "compiler/samples/Inputs.h"

#include "runtime/extensions/numpy/Values.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

namespace mlir::precast::samples {

static bool fits(ArrayRef<int64_t> shape, const PortInfo &port,
                 size_t firstAxis) {
  return shape.size() + firstAxis == port.tensor.rank &&
         llvm::all_of(llvm::seq(shape.size()), [&](size_t axis) {
           return port.extents[firstAxis + axis].contains(shape[axis]);
         });
}

bool isOneSample(ArrayRef<int64_t> shape, const PortInfo &port) {
  return fits(shape, port, 0) ||
         (fits(shape, port, 1) && port.extents[0].contains(1));
}

Status conform(runtime::Tensor &tensor, const PortInfo &port) {
  if (!isOneSample(toArrayRef(tensor.getShape()), port))
    return invalid("input \"{}\" must have shape {}, found {}", port.name,
                   port.tensor.getShape(), tensor.getShape());
  if (tensor.rank < port.tensor.rank) {
    std::copy_backward(tensor.extents, tensor.extents + tensor.rank,
                       tensor.extents + tensor.rank + 1);
    tensor.extents[0] = 1;
    ++tensor.rank;
  }
  if (runtime::numpy::hasNan(tensor))
    return invalid("input \"{}\" holds NaN", port.name);
  return {};
}

} // namespace mlir::precast::samples
