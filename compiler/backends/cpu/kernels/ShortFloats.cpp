#include "compiler/backends/cpu/kernels/ShortFloats.h"

#include "dialects/graph/Constants.h"
#include "mlir/Dialect/Math/IR/Math.h"

namespace mlir::precast::cpu {

/// How many more bits of fraction an f32 has than an f16.
static constexpr int64_t kHalfShift = 13;
/// An f16's exponent field, read as an f32's, is too small by this factor.
static constexpr float kHalfRebias = 0x1p112f;
static constexpr float kLeastNormalHalf = 0x1p-14f;
/// Where the next f16 would be after the greatest.
static constexpr float kHalfOverflow = 0x1p16f;
static constexpr int64_t kExponentMask = 0x7f800000;

/// Elsewhere LLVM would call a library for each element.
static bool convertsHalves(const Target &target) {
  return target.has("f16c") || target.has("neon");
}

template <typename Op>
static Value apply(KernelBuilder &kernel, Value lhs, int64_t number) {
  Value rhs = arith::ConstantOp::create(
      kernel, DenseElementsAttr::get(cast<VectorType>(lhs.getType()),
                                     static_cast<int32_t>(number)));
  return Op::create(kernel, lhs, rhs);
}

template <typename Op>
static Value convertLanes(KernelBuilder &kernel, Value vector,
                          Type elementType) {
  return Op::create(
      kernel, cast<VectorType>(vector.getType()).clone(elementType), vector);
}

static Floats fromBits(KernelBuilder &kernel, Value bits) {
  return {convertLanes<arith::BitcastOp>(kernel, bits, kernel.getF32Type()),
          kernel};
}

Floats widenShort(KernelBuilder &kernel, Value bits, Type type) {
  if (type.isF16() && convertsHalves(kernel.getTarget()))
    return {convertLanes<arith::ExtFOp>(
                kernel, convertLanes<arith::BitcastOp>(kernel, bits, type),
                kernel.getF32Type()),
            kernel};
  bits = convertLanes<arith::ExtUIOp>(kernel, bits, kernel.getI32Type());
  Floats asBFloat = fromBits(kernel, apply<arith::ShLIOp>(kernel, bits, 16));
  if (type.isBF16())
    return asBFloat;
  bits = apply<arith::ShLIOp>(
      kernel, apply<arith::AndIOp>(kernel, bits, 0x7fff), kHalfShift);
  Floats finite = fromBits(kernel, bits) * kHalfRebias;
  Floats other =
      fromBits(kernel, apply<arith::OrIOp>(kernel, bits, kExponentMask));
  return finite.where(finite < kHalfOverflow, other)
      .apply<math::CopySignOp>(asBFloat);
}

static Value narrowToBFloat(KernelBuilder &kernel, Floats values) {
  Value bits = values.unless(values.isNaN(), NAN).getBits();
  Value isOdd =
      apply<arith::AndIOp>(kernel, apply<arith::ShRUIOp>(kernel, bits, 16), 1);
  bits = arith::AddIOp::create(kernel, bits, isOdd);
  return apply<arith::ShRUIOp>(kernel,
                               apply<arith::AddIOp>(kernel, bits, 0x7fff), 16);
}

static Value narrowToHalf(KernelBuilder &kernel, Floats values) {
  Floats magnitude = values.apply<math::AbsFOp>().clamp(0.0f, kHalfOverflow);
  // Adding a power of two this much larger drops the bits that an f16 lacks.
  Floats power = fromBits(
      kernel, apply<arith::AndIOp>(kernel, magnitude.getBits(), kExponentMask));
  power = power.saturate(kLeastNormalHalf, kHalfOverflow) * (1 << kHalfShift);
  Floats rounded = (magnitude + power) - power;
  Value bits = apply<arith::ShRUIOp>(
      kernel, (rounded * (1 / kHalfRebias)).getBits(), kHalfShift);
  Value sign = apply<arith::AndIOp>(
      kernel, apply<arith::ShRUIOp>(kernel, values.getBits(), 16), 0x8000);
  return arith::OrIOp::create(kernel,
                              apply<arith::AndIOp>(kernel, bits, 0x7fff), sign);
}

Value narrowToShort(KernelBuilder &kernel, Floats values, Type type) {
  Type i16 = kernel.getI16Type();
  if (type.isF16() && convertsHalves(kernel.getTarget()))
    return convertLanes<arith::BitcastOp>(
        kernel, convertLanes<arith::TruncFOp>(kernel, values.get(), type), i16);
  return convertLanes<arith::TruncIOp>(kernel,
                                       type.isF16()
                                           ? narrowToHalf(kernel, values)
                                           : narrowToBFloat(kernel, values),
                                       i16);
}

Type findExactType(Value constant) {
  if (Type source = graph::findShortSource(constant))
    return source;
  FailureOr<graph::ConstantData> data = graph::evaluate(constant);
  bool areShort = succeeded(data) &&
                  llvm::all_of(data->getValues<uint32_t>(), [](uint32_t bits) {
                    return uint16_t(bits) == 0;
                  });
  return areShort ? BFloat16Type::get(constant.getContext())
                  : graph::getElementType(constant);
}

} // namespace mlir::precast::cpu
