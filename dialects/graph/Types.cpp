#include "dialects/graph/Types.h"

#include "dialects/graph/GraphOps.h"
#include "runtime/kernels/Arithmetic.h"
#include "llvm/Support/InterleavedRange.h"

namespace mlir::precast::graph {

bool isValidShape(ArrayRef<int64_t> shape) {
  // Zeros are skipped so that no partial product overflows either.
  int64_t elements = 1;
  for (int64_t extent : shape)
    if (extent < 0 ||
        llvm::MulOverflow(elements, std::max<int64_t>(extent, 1), elements))
      return false;
  return elements <= kMaxElements && shape.size() <= runtime::kMaxRank;
}

bool isValidTensor(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  if (!tensor || !isValidShape(tensor.getShape()) ||
      !getRuntimeType(tensor.getElementType()))
    return false;
  if (Attribute encoding = tensor.getEncoding())
    if (!isa<ExtentsAttr>(encoding) ||
        getTensorType(getExtents(tensor), tensor.getElementType()) != tensor)
      return false;
  auto perAxis =
      dyn_cast<quant::UniformQuantizedPerAxisType>(tensor.getElementType());
  return !perAxis || (perAxis.getQuantizedDimension() < tensor.getRank() &&
                      tensor.getDimSize(perAxis.getQuantizedDimension()) ==
                          static_cast<int64_t>(perAxis.getScales().size()));
}

std::string formatShape(const Extents &shape) {
  return llvm::interleaved_array(
      llvm::map_range(shape, [](const Extent &each) { return each.str(); }));
}

Shape getBounds(const Extents &extents) {
  return llvm::map_to_vector<4>(extents, [](const Extent &each) {
    bool isPadded = each.varies() && each.getMax() >= 0 && each.getMax() < 2;
    return isPadded ? 2 : each.getMax();
  });
}

Attribute encodeExtents(MLIRContext *context, const Extents &extents) {
  return extents.varies() ? ExtentsAttr::get(context, extents) : Attribute();
}

RankedTensorType getTensorType(const Extents &extents, Type elementType) {
  return RankedTensorType::get(
      getBounds(extents), elementType,
      encodeExtents(elementType.getContext(), extents));
}

Extents getExtents(RankedTensorType type) {
  auto extents = dyn_cast_if_present<ExtentsAttr>(type.getEncoding());
  return extents ? extents.getValues() : Extents(type.getShape());
}

Type getStorageType(Type elementType) {
  auto quantized = dyn_cast<quant::QuantizedType>(elementType);
  if (!quantized)
    return elementType;
  return IntegerType::get(
      elementType.getContext(), quantized.getStorageTypeIntegralWidth(),
      quantized.isSigned() ? IntegerType::Signless : IntegerType::Unsigned);
}

RankedTensorType getStorageType(RankedTensorType type) {
  return type.clone(getStorageType(type.getElementType()));
}

Type getElementType(MLIRContext *context, runtime::ElementType type) {
  const runtime::ElementTypeInfo &info = runtime::getInfo(type);
  switch (info.kind) {
  case runtime::ElementKind::Float:
    if (info.bits == 16)
      return Float16Type::get(context);
    if (info.bits == 32)
      return Float32Type::get(context);
    return Float64Type::get(context);
  case runtime::ElementKind::BFloat:
    return BFloat16Type::get(context);
  case runtime::ElementKind::Bool:
    return IntegerType::get(context, 1);
  case runtime::ElementKind::Signed:
    return IntegerType::get(context, info.bits);
  case runtime::ElementKind::Unsigned:
    return IntegerType::get(context, info.bits, IntegerType::Unsigned);
  }
  llvm_unreachable("unknown element kind");
}

std::optional<runtime::ElementType> getRuntimeType(Type elementType) {
  if (isa<quant::UniformQuantizedType, quant::UniformQuantizedPerAxisType>(
          elementType))
    elementType = getStorageType(elementType);
  for (size_t index = 0; index < runtime::kElementTypeCount; ++index) {
    auto type = static_cast<runtime::ElementType>(index);
    if (getElementType(elementType.getContext(), type) == elementType)
      return type;
  }
  return std::nullopt;
}

bool isPacked(Type elementType) {
  return getStorageType(elementType).isInteger(4);
}

int64_t getElementBytes(Type elementType) {
  return llvm::divideCeil(getStorageType(elementType).getIntOrFloatBitWidth(),
                          8);
}

int64_t getByteSize(ShapedType type) {
  if (isPacked(type.getElementType()))
    return llvm::divideCeil(type.getNumElements(), 2);
  return type.getNumElements() * getElementBytes(type.getElementType());
}

Encoding Encoding::get(Type elementType) {
  Encoding encoding;
  if (auto type = dyn_cast<quant::UniformQuantizedType>(elementType)) {
    encoding.scales.push_back(type.getScale());
    encoding.zeroPoints.push_back(type.getZeroPoint());
  } else if (auto perAxis =
                 dyn_cast<quant::UniformQuantizedPerAxisType>(elementType)) {
    llvm::append_range(encoding.scales, perAxis.getScales());
    llvm::append_range(encoding.zeroPoints, perAxis.getZeroPoints());
    encoding.axis = perAxis.getQuantizedDimension();
  } else {
    return encoding;
  }
  auto type = cast<quant::QuantizedType>(elementType);
  unsigned bits = type.getStorageTypeIntegralWidth();
  encoding.lowest = type.isSigned() ? llvm::minIntN(bits) : 0;
  encoding.highest = type.isSigned()
                         ? llvm::maxIntN(bits)
                         : static_cast<int64_t>(llvm::maxUIntN(bits));
  return encoding;
}

Encoding Encoding::ofSums(float inputScale, int64_t channels) const {
  Encoding sums;
  sums.axis = 0;
  sums.zeroPoints.resize(channels);
  for (int64_t channel = 0; channel < channels; ++channel)
    sums.scales.push_back(inputScale * getScale(channel));
  return sums;
}

Type Encoding::toType(Type storageType) const {
  MLIRContext *context = storageType.getContext();
  unsigned bits = storageType.getIntOrFloatBitWidth();
  bool isSigned = !storageType.isUnsignedInteger();
  unsigned flags = isSigned ? quant::QuantizationFlags::Signed : 0;
  Type stored = IntegerType::get(context, bits);
  Type real = Float32Type::get(context);
  int64_t min =
      quant::QuantizedType::getDefaultMinimumForInteger(isSigned, bits);
  int64_t max =
      quant::QuantizedType::getDefaultMaximumForInteger(isSigned, bits);
  if (axis < 0)
    return quant::UniformQuantizedType::get(flags, stored, real, getScale(),
                                            getZeroPoint(), min, max);
  return quant::UniformQuantizedPerAxisType::get(
      flags, stored, real, llvm::to_vector_of<double>(scales),
      llvm::to_vector_of<int64_t>(zeroPoints), axis, min, max);
}

int32_t Encoding::quantize(float real) const {
  return ::precast::kernels::roundToStored(real / getScale(), getZeroPoint(),
                                           lowest, highest);
}

} // namespace mlir::precast::graph
