#include "runtime/extensions/PreparedInputs.h"

#include "runtime/core/Sizes.h"
#include "runtime/kernels/Cast.h"

#include <random>

namespace precast::runtime {

/// Uses the generator's own bits, since distributions differ between libraries.
static void fillRandomly(const Tensor &tensor, std::mt19937 &random) {
  size_t width = getElementBytes(tensor.type);
  bool takesAnyBits = tensor.type != ElementType::Bool && width <= 2;
  for (size_t offset = 0, size = getByteSize(tensor); offset < size;
       offset += width) {
    uint8_t *element = static_cast<uint8_t *>(tensor.data) + offset;
    uint64_t bits = random();
    if (kernels::isFloat(tensor.type)) {
      double real = static_cast<double>(bits) * 0x1p-31 - 1;
      kernels::castElements(ElementType::F64, &real, tensor.type, element, 1);
    } else {
      bits &= takesAnyBits ? UINT64_MAX : 1;
      std::memcpy(element, &bits, width);
    }
  }
}

static void fillWithOnes(const Tensor &tensor) {
  int64_t one = 1;
  if (getInfo(tensor.type).bits == 4)
    std::memset(tensor.data, 0x11, getByteSize(tensor));
  else
    kernels::fillWithCast(tensor, ElementType::I64, &one);
}

static Tensor getGreatestTensor(const PortInfo &port) {
  Tensor tensor = port.tensor;
  for (uint32_t axis = 0; axis < tensor.rank; ++axis)
    tensor.extents[axis] = port.extents[axis].max;
  return tensor;
}

/// What to allocate, if the method is within the limits.
static Result<size_t> measure(const Method &method,
                              const InputOptions &options) {
  size_t count = method.getInputCount();
  if (count > options.maxInputs)
    return Status(StatusCode::InvalidArgument,
                  "method \"{}\" has {} inputs, but the limit is {}",
                  method.getName(), count, options.maxInputs);
  size_t total = 0;
  for (size_t index = 0; index < count; ++index) {
    PortInfo port = method.getInput(index);
    if (port.kind != ValueKind::Tensor)
      continue;
    Tensor tensor = getGreatestTensor(port);
    std::optional<size_t> bytes = getByteSize(tensor.type, tensor.getShape());
    if (!bytes || !fitsWithin(total, *bytes, options.maxBytes))
      return Status(StatusCode::InvalidArgument,
                    "input \"{}\" of shape {} takes the inputs past the limit "
                    "of {} bytes",
                    port.name, tensor.getShape(), options.maxBytes);
    total += *bytes;
  }
  std::optional<size_t> size =
      checkedMul<size_t>(count, sizeof(Tensor) + schema::kTensorAlignment);
  if (size)
    size = checkedAdd(*size, total);
  if (!size)
    return Status(StatusCode::OutOfMemory,
                  "the inputs do not fit in the address space");
  return *size;
}

Result<PreparedInputs> PreparedInputs::create(Session &session,
                                              const Method &method,
                                              const InputOptions &options) {
  Result<size_t> size = measure(method, options);
  if (!size.ok())
    return size.status();
  Result<Buffer> storage = Buffer::allocate(*size);
  if (!storage.ok())
    return storage.status();

  std::mt19937 random(options.seed);
  size_t count = method.getInputCount();
  size_t offset = count * sizeof(Tensor);
  for (size_t index = 0; index < count; ++index) {
    PortInfo port = method.getInput(index);
    Tensor &tensor = *new (storage->data() + index * sizeof(Tensor)) Tensor();
    if (port.kind != ValueKind::Tensor)
      continue;
    offset = *checkedAlignUp(offset, schema::kTensorAlignment);
    tensor = getGreatestTensor(port);
    tensor.data = storage->data() + offset;
    offset += getByteSize(tensor);
    if (options.fill == InputFill::Ones)
      fillWithOnes(tensor);
    else
      fillRandomly(tensor, random);
    if (Status status = session.bindInput(method, index, tensor);
        !status.ok()) {
      // A refused value unbinds, so nothing points into the freed storage.
      while (index-- > 0)
        if (method.getInput(index).kind == ValueKind::Tensor)
          (void)session.bindInput(method, index, Value::fromInt(0));
      return status;
    }
  }
  return PreparedInputs(std::move(*storage), count);
}

} // namespace precast::runtime
