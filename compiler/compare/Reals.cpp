#include "compiler/compare/Reals.h"

#include "runtime/core/Sizes.h"
#include "runtime/kernels/Cast.h"
#include "runtime/kernels/Kernels.h"

namespace mlir::precast {

namespace kernels = ::precast::kernels;
using runtime::ElementType;
using runtime::Tensor;

static LogicalResult convert(const runtime::Kernel &kernel, Tensor input,
                             Tensor output) {
  runtime::KernelCall call;
  call.inputs = {&input, 1};
  call.outputs = {&output, 1};
  return success(kernel.check(call).ok() && kernel.run(call).ok());
}

static Tensor withData(Tensor tensor, ElementType type, void *data) {
  tensor.type = type;
  tensor.quantization = {};
  tensor.data = data;
  return tensor;
}

std::vector<double> readReals(const runtime::Value &value) {
  if (value.kind != runtime::ValueKind::Tensor)
    return {value.kind == runtime::ValueKind::Float ? value.real
                                                    : double(value.integer)};
  const Tensor &tensor = value.tensor;
  size_t count = runtime::getElementCount(tensor);
  if (tensor.isQuantized()) {
    std::vector<float> reals(count);
    if (failed(convert(kernels::kDequantize, tensor,
                       withData(tensor, ElementType::F32, reals.data()))))
      return {};
    return {reals.begin(), reals.end()};
  }
  std::vector<double> reals(count);
  if (failed(convert(kernels::kCast, tensor,
                     withData(tensor, ElementType::F64, reals.data()))))
    return {};
  return reals;
}

LogicalResult writeReals(ArrayRef<double> reals, const Tensor &tensor) {
  if (int64_t(reals.size()) != runtime::getElementCount(tensor))
    return failure();
  if (!tensor.isQuantized())
    return convert(
        kernels::kCast,
        withData(tensor, ElementType::F64, const_cast<double *>(reals.data())),
        tensor);
  std::vector<float> floats(reals.begin(), reals.end());
  return convert(kernels::kQuantize,
                 withData(tensor, ElementType::F32, floats.data()), tensor);
}

bool holdsReals(const Tensor &tensor) {
  return tensor.isQuantized() || kernels::isFloat(tensor.type);
}

bool holdsReals(Value value) {
  return graph::isQuantized(value) ||
         isa<FloatType>(graph::getElementType(value));
}

} // namespace mlir::precast
