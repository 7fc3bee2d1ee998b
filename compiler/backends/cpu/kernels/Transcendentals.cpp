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

Floats emitGelu(Floats x) {
  Floats one = Floats::splat(1, x.getWidth(), x.getBuilder());
  Floats t = one / (x.apply<math::AbsFOp>() * kernels::kNormalTailStep + 1.0f);
  Floats tail = evaluateSeries(kernels::kNormalTailSeries, t) * t;
  tail = tail * emitExponential(x * x * -0.5f);
  Floats rest = one - tail;
  return x * tail.where(x < 0.0f, rest);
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
