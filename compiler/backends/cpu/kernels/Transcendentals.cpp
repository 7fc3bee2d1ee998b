#include "compiler/backends/cpu/kernels/Transcendentals.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "runtime/kernels/Exponential.h"

namespace mlir::precast::cpu {

namespace kernels = ::precast::kernels;

namespace {
/// e^x = 2^exponent * (1 + fraction)
struct ExponentialParts {
  Floats exponent;
  Floats fraction;
};
} // namespace

static Floats multiplyAdd(Floats x, Floats::Operand factor,
                          Floats::Operand term, Bits bits) {
  return bits == Bits::Portable ? x * factor + term
                                : x.multiplyAdd(factor, term);
}

/// By Horner's rule, from the highest degree.
static Floats evaluateSeries(ArrayRef<float> series, Floats x, Bits bits) {
  Floats sum = Floats::splat(series.front(), x.getWidth(), x.getBuilder());
  for (float coefficient : series.drop_front())
    sum = multiplyAdd(sum, x, coefficient, bits);
  return sum;
}

static ExponentialParts splitExponential(Floats x) {
  Floats exponent = (x * kernels::kLog2OfE).round();
  Floats rest = x - exponent * kernels::kLn2High;
  rest = rest - exponent * kernels::kLn2Low;
  Floats tail =
      evaluateSeries(kernels::kExponentialSeries, rest, Bits::Portable);
  return {exponent, rest + rest * rest * tail};
}

static Floats getPowerOfTwo(Floats exponent) {
  // Scaling by 2^23 shifts the biased exponent into its field, exactly.
  Value bits = ((exponent + 127.0f) * 8388608.0f).toIntegers();
  ImplicitLocOpBuilder &builder = exponent.getBuilder();
  return {arith::BitcastOp::create(builder, exponent.get().getType(), bits),
          builder};
}

Floats emitExponential(Floats x) {
  auto [exponent, fraction] = splitExponential(
      x.saturate(kernels::kLeastExponent, kernels::kGreatestExponent));
  // The first product is exact, so it does not matter how the half is rounded.
  Floats half = (exponent * 0.5f).round();
  Floats result = (fraction + 1.0f) * getPowerOfTwo(half);
  result = result * getPowerOfTwo(exponent - half);
  return x.where(x.isNaN(), result);
}

Floats emitDecay(Floats x, Bits bits) {
  ImplicitLocOpBuilder &builder = x.getBuilder();
  x = x.unless(x < kernels::kLeastDecay, kernels::kLeastDecay);
  Floats biased =
      multiplyAdd(x, kernels::kLog2OfE, kernels::kExponentBias, bits);
  Floats exponent = biased - kernels::kExponentBias;
  Floats rest = multiplyAdd(exponent, -kernels::kLn2High, x, bits);
  rest = multiplyAdd(exponent, -kernels::kLn2Low, rest, bits);
  Floats sum = evaluateSeries(kernels::kDecaySeries, rest, bits);
  Value field = biased.getBits();
  Value shift = arith::ConstantOp::create(
      builder, DenseElementsAttr::get(cast<VectorType>(field.getType()), 23));
  field = arith::ShLIOp::create(builder, field, shift);
  return sum *
         Floats(arith::BitcastOp::create(builder, x.get().getType(), field),
                builder);
}

Floats emitSigmoid(Floats x, Bits bits) {
  Floats small =
      emitDecay(x.apply<math::AbsFOp>().apply<arith::NegFOp>(), bits);
  Floats numerator = small.where(x < 0.0f, 1.0f);
  return numerator / (small + 1.0f);
}

Floats emitGelu(Floats x, Bits bits) {
  Floats magnitude = x.apply<math::AbsFOp>();
  magnitude =
      magnitude.where(magnitude < kernels::kGeluLimit, kernels::kGeluLimit);
  Floats growth =
      evaluateSeries(kernels::kNormalTailSeries, magnitude, bits) * magnitude;
  growth = growth * (growth + 2.0f);
  Floats power = multiplyAdd(growth, growth + 2.0f, 1.0f, bits);
  power = power * power;
  Floats tail = magnitude / ((power + power) * power);
  return x.unless(x < 0.0f, 0.0f) - tail;
}

Floats emitGeluByTanh(Floats x, Bits bits) {
  return x * emitSigmoid((x * x * kernels::kGeluCubic + 1.0f) * x *
                             kernels::kGeluSlope,
                         bits);
}

Floats emitTanh(Floats x) {
  Floats magnitude = x.apply<math::AbsFOp>();
  magnitude =
      magnitude.where(magnitude < kernels::kTanhLimit, kernels::kTanhLimit);
  auto [exponent, fraction] = splitExponential(magnitude * 2.0f);
  Floats power = getPowerOfTwo(exponent);
  Floats growth = power * fraction;
  growth = growth + (power - 1.0f);
  Floats result = (growth / (growth + 2.0f)).apply<math::CopySignOp>(x);
  return x.where(x.isNaN(), result);
}

} // namespace mlir::precast::cpu
