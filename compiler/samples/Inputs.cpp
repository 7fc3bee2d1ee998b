#include "compiler/samples/Inputs.h"

#include "runtime/core/Sizes.h"
#include "runtime/kernels/Cast.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

#include <cmath>

namespace mlir::precast::samples {

using ::precast::kernels::castElements;
using ::precast::kernels::isFloat;
using runtime::Tensor;

std::vector<size_t> getNeededInputs(const Method &method) {
  std::vector<size_t> inputs;
  for (size_t index = 0; index < method.getInputCount(); ++index)
    if (!method.getInput(index).isFixed)
      inputs.push_back(index);
  return inputs;
}

Result<size_t> findInput(const Method &method, std::string_view name) {
  if (!name.empty())
    return method.findInput(name);
  std::vector<size_t> inputs = getNeededInputs(method);
  if (inputs.size() == 1)
    return inputs.front();
  return invalid("this is for one input, but the model has {}; use .npz files "
                 "keyed by input name, or an input list",
                 inputs.size());
}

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

static std::vector<double> widen(ElementType type, const void *data,
                                 size_t count) {
  std::vector<double> values(count);
  castElements(type, data, ElementType::F64, values.data(), count);
  return values;
}

static std::vector<double> widen(const Tensor &tensor) {
  return widen(tensor.type, tensor.data, runtime::getElementCount(tensor));
}

static std::vector<double> widenThrough(const Tensor &tensor,
                                        ElementType type) {
  size_t count = runtime::getElementCount(tensor);
  std::vector<uint64_t> converted(count);
  castElements(tensor.type, tensor.data, type, converted.data(), count);
  return widen(type, converted.data(), count);
}

bool convertsExactly(const Tensor &tensor, ElementType type) {
  return widen(tensor) == widenThrough(tensor, type);
}

static bool overflows(const Tensor &tensor, ElementType type) {
  auto countInfinite = [](const std::vector<double> &values) {
    return llvm::count_if(values, [](double each) { return std::isinf(each); });
  };
  return countInfinite(widen(tensor)) !=
         countInfinite(widenThrough(tensor, type));
}

static Status convert(Array &array, const PortInfo &port) {
  ElementType from = array.tensor.type, to = port.tensor.type;
  const runtime::ElementTypeInfo &wanted = runtime::getInfo(to);
  // Integers for a float input are mostly pixels that were never normalized.
  if ((isFloat(to) && !isFloat(from)) || wanted.bits < 8)
    return invalid("input \"{}\" must be {}, found {}", port.name, wanted.name,
                   runtime::getInfo(from).name);
  if (isFloat(to) ? overflows(array.tensor, to)
                  : !convertsExactly(array.tensor, to))
    return invalid(
        "input \"{}\" must be {}, found {} values that it cannot hold",
        port.name, wanted.name, runtime::getInfo(from).name);
  Result<Array> converted =
      Array::allocate(array.name, to, array.tensor.getShape());
  if (!converted.ok())
    return converted.status();
  castElements(from, array.tensor.data, to, converted->tensor.data,
               runtime::getElementCount(array.tensor));
  array = std::move(*converted);
  return {};
}

Status conform(Array &array, const PortInfo &port) {
  Tensor &tensor = array.tensor;
  if (!isOneSample(toArrayRef(tensor.getShape()), port))
    return invalid("input \"{}\" must have shape {}, found {}", port.name,
                   port.tensor.getShape(), tensor.getShape());
  if (tensor.rank < port.tensor.rank) {
    std::copy_backward(tensor.extents, tensor.extents + tensor.rank,
                       tensor.extents + tensor.rank + 1);
    tensor.extents[0] = 1;
    ++tensor.rank;
  }
  if (isFloat(tensor.type) &&
      llvm::any_of(widen(tensor), [](double each) { return std::isnan(each); }))
    return invalid("input \"{}\" holds NaN", port.name);
  if (port.kind != runtime::ValueKind::Tensor ||
      tensor.type == port.tensor.type)
    return {};
  return convert(array, port);
}

} // namespace mlir::precast::samples
