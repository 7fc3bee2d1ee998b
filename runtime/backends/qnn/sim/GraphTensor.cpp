#include "runtime/backends/qnn/sim/GraphTensor.h"

#include "runtime/core/SchemaViews.h"
#include "runtime/core/Sizes.h"

namespace precast::runtime::qnn {

Result<GraphTensor> GraphTensor::create(const TensorDescription &description) {
  if (const char *fault = description.findFault())
    return Status(StatusCode::InvalidArgument, "qnn tensor \"{}\": {}",
                  description.name, fault);
  GraphTensor tensor;
  tensor.description = description;
  PRECAST_RETURN_IF_ERROR(tensor.setName(description.name));
  if (description.encoding.kind == EncodingKind::NONE)
    return tensor;

  Span<const int32_t> offsets = description.encoding.getOffsets();
  size_t count = description.encoding.getScales().size();
  Result<Buffer> buffer =
      Buffer::allocate(count * sizeof(int32_t) + sizeof(float));
  PRECAST_RETURN_IF_ERROR(buffer.status());
  auto *zeroPoints = reinterpret_cast<int32_t *>(buffer->data());
  for (size_t index = 0; index < count; ++index)
    zeroPoints[index] = index < offsets.size() ? -offsets[index] : 0;
  new (zeroPoints + count) float(description.encoding.scale);
  tensor.quantization = std::move(*buffer);
  return tensor;
}

Result<GraphTensor>
GraphTensor::rebuild(const schema::qnn::Tensor &serialized) {
  Result<GraphTensor> tensor = create(TensorDescription::read(serialized));
  if (const auto *owned = serialized.memory_as_Owned(); owned && tensor.ok())
    PRECAST_RETURN_IF_ERROR(tensor->fill(toSpan(owned->data())));
  return tensor;
}

Status GraphTensor::setName(std::string_view newName) {
  Result<Buffer> copy = Buffer::copy(
      {reinterpret_cast<const uint8_t *>(newName.data()), newName.size()});
  PRECAST_RETURN_IF_ERROR(copy.status());
  name = std::move(*copy);
  description.name = {reinterpret_cast<const char *>(name.data()), name.size()};
  return {};
}

Span<const int32_t> GraphTensor::getZeroPoints() const {
  return {reinterpret_cast<const int32_t *>(quantization.data()),
          quantization.data() ? description.encoding.getScales().size() : 0};
}

Tensor GraphTensor::getView() const {
  Tensor view = description.getLayout();
  const Encoding &encoding = description.encoding;
  Span<const int32_t> zeroPoints = getZeroPoints();
  if (encoding.isPerTensor())
    view.quantization = {{reinterpret_cast<const float *>(zeroPoints.end()), 1},
                         zeroPoints};
  else if (encoding.hasAxis())
    view.quantization = {encoding.scales, zeroPoints,
                         static_cast<int32_t>(encoding.axis)};
  return view;
}

void GraphTensor::setMemory(MemoryKind kind, Span<uint8_t> bytes,
                            Buffer owner) {
  memoryKind = kind;
  data = bytes;
  ownedData = std::move(owner);
}

Status GraphTensor::allocate() {
  Result<Buffer> buffer = Buffer::allocate(getByteSize());
  PRECAST_RETURN_IF_ERROR(buffer.status());
  Span<uint8_t> bytes = *buffer;
  std::fill(bytes.begin(), bytes.end(), 0);
  setMemory(MemoryKind::Owned, bytes, std::move(*buffer));
  return {};
}

Status GraphTensor::fill(Span<const uint8_t> bytes) {
  if (bytes.size() != getByteSize())
    return Status(StatusCode::InvalidArgument,
                  "qnn tensor \"{}\" has {} bytes, but was given {}", getName(),
                  getByteSize(), bytes.size());
  Result<Buffer> buffer = Buffer::copy(bytes);
  PRECAST_RETURN_IF_ERROR(buffer.status());
  Span<uint8_t> copy = *buffer;
  setMemory(MemoryKind::Owned, copy, std::move(*buffer));
  return {};
}

Status GraphTensor::checkBuffer(Span<const uint8_t> bytes) const {
  size_t alignment = getElementBytes(getInfo(description.type).storage);
  if (bytes.size() >= getByteSize() && isAligned(bytes.data(), alignment))
    return {};
  return Status(
      StatusCode::InvalidArgument,
      "qnn tensor \"{}\" needs {} bytes, aligned to {}, but its buffer has {}",
      getName(), getByteSize(), alignment, bytes.size());
}

Status GraphTensor::borrow(Span<uint8_t> bytes) {
  PRECAST_RETURN_IF_ERROR(checkBuffer(bytes));
  setMemory(MemoryKind::Borrowed, bytes.slice(0, getByteSize()));
  return {};
}

void GraphTensor::attach(MemoryHandle newHandle, uint64_t offset) {
  setMemory(MemoryKind::Handle, {});
  handle = newHandle;
  handleOffset = offset;
}

Result<Span<uint8_t>>
GraphTensor::getData(const RegisteredMemory &registered) const {
  if (memoryKind == MemoryKind::None)
    return Status(StatusCode::InvalidArgument,
                  "qnn tensor \"{}\" has no memory", getName());
  if (memoryKind != MemoryKind::Handle)
    return data.slice(0, data.size());
  Result<Span<uint8_t>> bytes = registered.find(handle, handleOffset);
  if (!bytes.ok())
    return bytes.status().withContext("qnn tensor \"{}\"", getName());
  PRECAST_RETURN_IF_ERROR(checkBuffer(*bytes));
  return bytes->slice(0, getByteSize());
}

} // namespace precast::runtime::qnn
