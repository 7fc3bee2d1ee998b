#include "runtime/bindings/aten/Bridge.h"

#include "runtime/core/Sizes.h"
#include "runtime/extensions/Layout.h"

#include <ATen/ops/from_blob.h>

namespace precast::runtime::aten {

/// By name, since the enumerators differ between releases. Indexed by
/// ElementType.
constexpr std::string_view kScalarTypeNames[] = {
    "Float",  "Half", "BFloat16", "Double", "Bool",   "Char", "Byte", "Short",
    "UInt16", "Int",  "UInt32",   "Long",   "UInt64", "",     ""};
static_assert(std::size(kScalarTypeNames) == kElementTypeCount);

Result<at::ScalarType> toScalarType(ElementType type) {
  for (int index = 0; index < static_cast<int>(at::ScalarType::Undefined);
       ++index)
    if (auto theirs = static_cast<at::ScalarType>(index);
        kScalarTypeNames[static_cast<size_t>(type)] == c10::toString(theirs))
      return theirs;
  return Status(StatusCode::Unsupported, "this PyTorch has no type for {}",
                getInfo(type).name);
}

Result<ElementType> toElementType(at::ScalarType type) {
  for (size_t index = 0; index < kElementTypeCount; ++index)
    if (kScalarTypeNames[index] == c10::toString(type))
      return static_cast<ElementType>(index);
  return Status(StatusCode::Unsupported, "no element type matches PyTorch's {}",
                c10::toString(type));
}

static Status checkShape(const Tensor &ours) {
  if (ours.rank > kMaxRank || !getByteSize(ours.type, ours.getShape()))
    return Status(
        StatusCode::InvalidArgument,
        "the tensor has too many axes, a negative extent or too many bytes");
  return {};
}

static Status checkData(const Tensor &ours) {
  PRECAST_RETURN_IF_ERROR(checkShape(ours));
  if (!ours.data && getByteSize(ours) != 0)
    return Status(StatusCode::InvalidArgument, "the tensor has no data");
  return {};
}

Result<Tensor> alias(const at::Tensor &theirs) {
  if (!theirs.defined() || !theirs.is_cpu() ||
      theirs.layout() != at::kStrided || theirs.is_nested() ||
      !theirs.has_storage())
    return Status(StatusCode::InvalidArgument,
                  "the at::Tensor must be a strided one on the CPU");
  if (theirs.is_neg())
    return Status(StatusCode::InvalidArgument,
                  "the at::Tensor is negated lazily; call resolve_neg()");
  Result<ElementType> type = toElementType(theirs.scalar_type());
  if (!type.ok())
    return type.status();
  if (theirs.sizes().size() > kMaxRank)
    return Status(StatusCode::Unsupported,
                  "the rank must be at most {}, found {}", kMaxRank,
                  theirs.dim());
  Tensor ours;
  ours.type = *type;
  ours.rank = theirs.dim();
  std::copy_n(theirs.sizes().data(), ours.rank, ours.extents);
  PRECAST_RETURN_IF_ERROR(checkShape(ours));
  if (!hasLayout(ours, theirs.strides().data()))
    return Status(StatusCode::InvalidArgument,
                  "strides {} are not dense and row-major for shape {}; call "
                  "contiguous()",
                  Span<const int64_t>(theirs.strides().data(), ours.rank),
                  ours.getShape());
  ours.data = theirs.data_ptr();
  return ours;
}

Result<at::Tensor> alias(const Tensor &ours) {
  PRECAST_RETURN_IF_ERROR(checkData(ours));
  Result<at::ScalarType> type = toScalarType(ours.type);
  if (!type.ok())
    return type.status();
  return at::from_blob(ours.data, at::IntArrayRef(ours.extents, ours.rank),
                       at::TensorOptions(*type));
}

Status checkMatch(const at::Tensor &theirs, const Tensor &ours) {
  PRECAST_RETURN_IF_ERROR(checkShape(ours));
  Result<Tensor> found = alias(theirs);
  if (!found.ok())
    return found.status();
  if (found->type != ours.type)
    return Status(StatusCode::InvalidArgument, "the at::Tensor is {}, not {}",
                  getInfo(found->type).name, getInfo(ours.type).name);
  auto isSingle = [](const Tensor &tensor) {
    return tensor.rank <= 1 && getElementCount(tensor) == 1;
  };
  if (!theirs.sizes().equals(at::IntArrayRef(ours.extents, ours.rank)) &&
      !(isSingle(*found) && isSingle(ours)))
    return Status(StatusCode::InvalidArgument,
                  "the at::Tensor has shape {}, not {}", found->getShape(),
                  ours.getShape());
  return {};
}

Status rebind(Tensor &target, const at::Tensor &source) {
  PRECAST_RETURN_IF_ERROR(checkMatch(source, target));
  target.data = source.data_ptr();
  return {};
}

Status rebind(at::Tensor &target, const Tensor &source) {
  PRECAST_RETURN_IF_ERROR(checkMatch(target, source));
  Result<at::Tensor> aliased = alias(source);
  if (!aliased.ok())
    return aliased.status();
  // PyTorch throws to refuse, as for a leaf that requires a gradient.
  try {
    target.set_(aliased->storage(), 0, target.sizes().vec(),
                target.strides().vec());
  } catch (const c10::Error &error) {
    return Status(StatusCode::InvalidArgument,
                  "cannot rebind the at::Tensor: {}",
                  error.what_without_backtrace());
  }
  return {};
}

} // namespace precast::runtime::aten
