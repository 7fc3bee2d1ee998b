#include "tools/python/Arrays.h"

#include "runtime/core/Sizes.h"
#include "runtime/kernels/Cast.h"

#include <algorithm>

namespace precast::python {

namespace nb = nanobind;
using namespace runtime;

static nb::dlpack::dtype toDLPack(ElementType type) {
  using Code = nb::dlpack::dtype_code;
  // In the order of ElementKind.
  constexpr Code kCodes[] = {Code::Float, Code::Bfloat, Code::Bool, Code::Int,
                             Code::UInt};
  const ElementTypeInfo &info = getInfo(type);
  return {uint8_t(kCodes[size_t(info.kind)]), info.bits, 1};
}

std::optional<Tensor> borrow(nb::handle object, ElementType type,
                             InputArray &array) {
  if (!nb::try_cast(object, array, /*convert=*/false) || !array.is_valid() ||
      array.dtype() != toDLPack(type) || array.ndim() > kMaxRank ||
      reinterpret_cast<uintptr_t>(array.data()) % array.itemsize() != 0)
    return std::nullopt;
  // PyTorch may keep a tensor's sign apart from its data.
  if (nb::object isNegated = nb::getattr(object, "is_neg", nb::none());
      !isNegated.is_none() && nb::cast<bool>(isNegated()))
    return std::nullopt;
  Tensor tensor;
  tensor.type = type;
  tensor.rank = array.ndim();
  std::copy_n(array.shape_ptr(), array.ndim(), tensor.extents);
  tensor.data = const_cast<void *>(array.data());
  return tensor;
}

OwnedBytes allocate(size_t bytes) {
  OwnedBytes result(std::malloc(std::max<size_t>(bytes, 1)));
  if (!result)
    throw std::bad_alloc();
  return result;
}

nb::object toNumpy(Tensor tensor, OwnedBytes bytes, size_t capacity) {
  if (getInfo(tensor.type).bits < 8)
    throw nb::type_error("NumPy has no type for an output of 4 bits");
  // NumPy has no bfloat16, and an array should not hold on to much spare room.
  if (tensor.type == ElementType::BF16 || getByteSize(tensor) < capacity / 2) {
    ElementType source = tensor.type;
    size_t count = getByteSize(tensor) / getElementBytes(source);
    tensor.type = source == ElementType::BF16 ? ElementType::F32 : source;
    OwnedBytes copy = allocate(getByteSize(tensor));
    kernels::castElements(source, bytes.get(), tensor.type, copy.get(), count);
    bytes = std::move(copy);
  }
  size_t shape[kMaxRank] = {};
  std::copy_n(tensor.extents, tensor.rank, shape);
  nb::capsule owner(bytes.get(), [](void *data) noexcept { std::free(data); });
  return nb::cast(nb::ndarray<nb::numpy>(bytes.release(), tensor.rank, shape,
                                         owner, nullptr,
                                         toDLPack(tensor.type)));
}

} // namespace precast::python
