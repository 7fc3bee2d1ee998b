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

/// By Horner's rule, from the highest degree.
static Floats evaluateSeries(ArrayRef<float> series, Floats x) {
  Floats sum = Floats::splat(series.front(), x.getWidth(), x.getBuilder());
  for (float coefficient : series.drop_front())
    sum = sum * x + coefficient;
  return sum;
}

static ExponentialParts splitExponential(Floats x) {
  Floats exponent = (x * kernels::kLog2OfE).round();
  Floats rest = x - exponent * kernels::kLn2High;
  rest = rest - exponent * kernels::kLn2Low;
  Floats tail = evaluateSeries(kernels::kExponentialSeries, rest);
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

Floats emitSigmoid(Floats x) {
  Floats decay =
      emitExponential(x.apply<math::AbsFOp>().apply<arith::NegFOp>());
  Floats numerator = decay.where(x < 0.0f, 1.0f);
  return numerator / (decay + 1.0f);
}

Floats emitFastDecay(Floats x) {
  // Here the exponent's field is zero, and so is the result.
  constexpr float kLeast = -88;
  constexpr float kBias = kernels::kRoundingBias + 127;
  ImplicitLocOpBuilder &builder = x.getBuilder();
  x = x.unless(x < kLeast, kLeast);
  // Its low bits are the biased exponent.
  Floats biased = x.multiplyAdd(kernels::kLog2OfE, kBias);
  Floats rest =
      (biased - kBias).multiplyAdd(-(kernels::kLn2High + kernels::kLn2Low), x);
  ArrayRef<float> series = ArrayRef(kernels::kExponentialSeries).take_back(5);
  Floats sum = Floats::splat(series.front(), x.getWidth(), builder);
  for (float coefficient : series.drop_front())
    sum = sum.multiplyAdd(rest, coefficient);
  sum = sum.multiplyAdd(rest, 1.0f).multiplyAdd(rest, 1.0f);
  Value bits = biased.getBits();
  bits = arith::ShLIOp::create(
      builder, bits,
      arith::ConstantOp::create(
          builder,
          DenseElementsAttr::get(cast<VectorType>(bits.getType()), 23)));
  return sum *
         Floats(arith::BitcastOp::create(builder, x.get().getType(), bits),
                builder);
}

Floats emitGelu(Floats x) {
  Floats magnitude = x.apply<math::AbsFOp>();
  magnitude =
      magnitude.where(magnitude < kernels::kGeluLimit, kernels::kGeluLimit);
  Floats growth =
      evaluateSeries(kernels::kNormalTailSeries, magnitude) * magnitude;
  growth = growth * (growth + 2.0f);
  Floats power = growth * (growth + 2.0f) + 1.0f;
  power = power * power;
  Floats tail = magnitude / ((power + power) * power);
  return x.unless(x < 0.0f, 0.0f) - tail;
}

Floats emitGeluByTanh(Floats x) {
  return x * emitSigmoid((x * x * kernels::kGeluCubic + 1.0f) * x *
                         kernels::kGeluSlope);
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
