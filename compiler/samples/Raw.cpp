#include "compiler/samples/Raw.h"

#include "compiler/samples/Inputs.h"
#include "runtime/core/Sizes.h"
#include "runtime/extensions/numpy/Values.h"
#include "runtime/kernels/Cast.h"
#include "runtime/kernels/Kernels.h"
#include "runtime/platform/Mapping.h"

#include <cfloat>

namespace mlir::precast::samples {

using runtime::Tensor;

static ElementType getOwnType(const PortInfo &port) {
  const ElementType types[] = {port.tensor.type, ElementType::I64,
                               ElementType::F64, ElementType::Bool};
  return types[size_t(port.kind)];
}

static Result<Array> moveChannelsFirst(const std::string &name,
                                       const Tensor &tensor) {
  Result<Array> array = Array::allocate(name, tensor.type, tensor.getShape());
  if (!array.ok())
    return array;
  Tensor stored = tensor;
  std::rotate(stored.extents + 1, stored.extents + 2, stored.extents + 4);
  const int64_t permutation[] = {0, 3, 1, 2};
  runtime::KernelCall call;
  call.inputs = {&stored, 1};
  call.outputs = {&array->tensor, 1};
  call.ints = permutation;
  PRECAST_RETURN_IF_ERROR(::precast::kernels::kTranspose.run(call));
  return array;
}

/// Whether each float that is not zero has a magnitude from `least` to `most`,
/// and there is one.
static bool areAllWithin(const Tensor &floats, float least, float most) {
  ArrayRef values(static_cast<const float *>(floats.data),
                  runtime::getElementCount(floats));
  return llvm::any_of(values, [](float value) { return value != 0; }) &&
         llvm::all_of(values, [&](float value) {
           return value == 0 ||
                  (std::abs(value) >= least && std::abs(value) < most);
         });
}

Result<Array> readRaw(const std::string &path, const PortInfo &port,
                      bool isChannelsLast) {
  Result<runtime::Mapping> file = runtime::Mapping::mapFile(path.c_str());
  if (!file.ok())
    return file.status();
  size_t bytes = file->getBytes().size();
  Tensor own = port.tensor;
  own.type = getOwnType(port);
  own.quantization = {};
  own.data = const_cast<uint8_t *>(file->getBytes().data());
  Tensor tensor = own;
  tensor.type = ElementType::F32;

  if (bytes != runtime::getByteSize(tensor)) {
    tensor = own;
  } else if (::precast::kernels::isFloat(own.type)) {
    // The bits of integers below 2^23 are those of denormal floats.
    if (areAllWithin(tensor, 0, FLT_MIN))
      return invalid("{}: input \"{}\" takes floats, but this looks like int32",
                     path.c_str(), port.name);
  } else if (runtime::getElementBytes(own.type) >= 4 &&
             !runtime::numpy::convertsExactly(tensor, own.type)) {
    if (areAllWithin(tensor, 1e-6f, 1e6f))
      return invalid("{}: input \"{}\" takes integers, but this looks like "
                     "float32 with fractions; if it is not, use an .npy",
                     path.c_str(), port.name);
    // Read as floats, the bits of small integers are not whole numbers.
    tensor.type = own.type == ElementType::U32 ? own.type : ElementType::I32;
  }
  if (bytes != runtime::getByteSize(tensor))
    return invalid(
        "{}: input \"{}\" is {} of shape {}, which takes {} bytes, found {}",
        path.c_str(), port.name, runtime::getInfo(own.type).name,
        own.getShape(), runtime::getByteSize(own), bytes);
  std::string name(port.name);
  if (isChannelsLast && tensor.rank == 4)
    return moveChannelsFirst(name, tensor);
  return Array::copy(name, tensor);
}

} // namespace mlir::precast::samples
