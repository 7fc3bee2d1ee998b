#include "runtime/extensions/numpy/NpyStream.h"

#include "runtime/core/Sizes.h"
#include "runtime/kernels/Kernels.h"

#include <algorithm>

namespace precast::runtime::numpy {

namespace {

Result<NpyHeader> readPreamble(Stream &stream) {
  constexpr uint32_t kMaxHeaderBytes = 1 << 16;

  char start[kNpyMagic.size() + 2];
  PRECAST_RETURN_IF_ERROR(stream.read(start, sizeof(start)));
  if (std::string_view(start, kNpyMagic.size()) != kNpyMagic)
    return Status(StatusCode::InvalidFile, "it is not a NumPy array");
  auto version = static_cast<uint8_t>(start[kNpyMagic.size()]);
  if (version < 1 || version > 3)
    return Status(StatusCode::Unsupported, "it has .npy version {}", version);
  uint32_t length = 0;
  PRECAST_RETURN_IF_ERROR(stream.read(&length, version == 1 ? 2 : 4));
  if (length > kMaxHeaderBytes)
    return Status(StatusCode::InvalidFile, "its header claims {} bytes",
                  length);
  std::string dictionary(length, ' ');
  PRECAST_RETURN_IF_ERROR(stream.read(dictionary.data(), length));
  return parseNpyHeader(dictionary);
}

void swapByteOrder(Array &array) {
  size_t width = getElementBytes(array.tensor.type);
  uint8_t *end = array.storage.data() + array.storage.size();
  for (uint8_t *element = array.storage.data(); element != end;
       element += width)
    std::reverse(element, element + width);
}

/// Column-major data is the row-major data of the reversed shape.
Result<Array> convertFromFortranOrder(const Array &array) {
  Result<Array> result =
      Array::allocate(array.name, array.tensor.type, array.tensor.getShape());
  if (!result.ok())
    return result;
  Tensor stored = array.tensor;
  std::reverse(stored.extents, stored.extents + stored.rank);
  int64_t permutation[kMaxRank] = {};
  for (uint32_t axis = 0; axis < stored.rank; ++axis)
    permutation[axis] = stored.rank - 1 - axis;
  KernelCall call;
  call.inputs = {&stored, 1};
  call.outputs = {&result->tensor, 1};
  call.ints = {permutation, stored.rank};
  PRECAST_RETURN_IF_ERROR(kernels::kTranspose.run(call));
  return result;
}

} // namespace

Result<NpyHeader> readHeader(Stream &stream) {
  Result<NpyHeader> header = readPreamble(stream);
  if (!header.ok())
    return header;
  // Before allocating, so that a header alone cannot claim memory.
  Span<const int64_t> shape = header->shape;
  std::optional<size_t> bytes = getByteSize(header->type, shape);
  if (bytes && *bytes != stream.remaining)
    return Status(StatusCode::InvalidFile,
                  "it is {}: shape {} takes {} bytes, found {}",
                  *bytes > stream.remaining ? "cut short" : "too long", shape,
                  *bytes, stream.remaining);
  return header;
}

Result<Array> readData(std::string name, const NpyHeader &header,
                       Stream &stream) {
  Result<Array> array =
      Array::allocate(std::move(name), header.type, header.shape);
  if (!array.ok())
    return array;
  PRECAST_RETURN_IF_ERROR(
      stream.read(array->storage.data(), array->storage.size()));
  if (header.isBigEndian)
    swapByteOrder(*array);
  if (header.isFortranOrder)
    return convertFromFortranOrder(*array);
  return array;
}

Result<Array> readArray(std::string name, Stream stream) {
  Result<NpyHeader> header = readHeader(stream);
  if (!header.ok())
    return header.status();
  return readData(std::move(name), *header, stream);
}

} // namespace precast::runtime::numpy
