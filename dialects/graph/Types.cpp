#include "dialects/graph/Types.h"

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
  auto perAxis =
      dyn_cast<quant::UniformQuantizedPerAxisType>(tensor.getElementType());
  return !perAxis || (perAxis.getQuantizedDimension() < tensor.getRank() &&
                      tensor.getDimSize(perAxis.getQuantizedDimension()) ==
                          static_cast<int64_t>(perAxis.getScales().size()));
}

std::string formatShape(ArrayRef<int64_t> shape) {
  return llvm::interleaved_array(shape);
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
    // No op takes packed elements.
    if (runtime::getInfo(type).bits >= 8 &&
        getElementType(elementType.getContext(), type) == elementType)
      return type;
  }
  return std::nullopt;
}

int64_t getElementBytes(Type elementType) {
  return llvm::divideCeil(getStorageType(elementType).getIntOrFloatBitWidth(),
                          8);
}

int64_t getByteSize(ShapedType type) {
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

int32_t Encoding::quantize(float real) const {
  return ::precast::kernels::roundToStored(real / getScale(), getZeroPoint(),
                                           lowest, highest);
}

} // namespace mlir::precast::graph
