#include "runtime/extensions/numpy/Array.h"

#include "runtime/core/Sizes.h"

#include <algorithm>

namespace precast::runtime::numpy {

Result<Array> Array::allocate(std::string name, ElementType type,
                              Span<const int64_t> shape) {
  if (shape.size() > kMaxRank)
    return Status(StatusCode::Unsupported, "shape {} has more than {} axes",
                  shape, kMaxRank);
  std::optional<size_t> bytes = getByteSize(type, shape);
  if (!bytes)
    return Status(StatusCode::InvalidArgument, "the size of shape {} overflows",
                  shape);
  Result<Buffer> storage = Buffer::allocate(*bytes);
  if (!storage.ok())
    return storage.status();

  Tensor tensor;
  tensor.type = type;
  tensor.rank = shape.size();
  std::copy(shape.begin(), shape.end(), tensor.extents);
  tensor.data = storage->data();
  return Array{std::move(name), tensor, std::move(*storage)};
}

Result<Array> Array::copy(std::string name, const Tensor &tensor) {
  Result<Array> array =
      allocate(std::move(name), tensor.type, tensor.getShape());
  if (array.ok())
    std::copy_n(static_cast<const uint8_t *>(tensor.data),
                array->storage.size(), array->storage.data());
  return array;
}

} // namespace precast::runtime::numpy
