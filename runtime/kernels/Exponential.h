// The exponential and its relatives, from unfused f32 operations alone. Each
// libm rounds these its own way; this gives the same bits on every device.

#ifndef PRECAST_RUNTIME_KERNELS_EXPONENTIAL_H
#define PRECAST_RUNTIME_KERNELS_EXPONENTIAL_H

#include "runtime/kernels/Arithmetic.h"

#include <cstring>

namespace precast::kernels {

constexpr float kLog2OfE = 1.44269504f;
/// ln 2 in two parts, the first so short that its multiples are exact.
constexpr float kLn2High = 0.693145751953125f;
constexpr float kLn2Low = 1.42860682e-6f;

/// Taylor's series from degree 8 down to 2, exact in f32 within ln(2) / 2.
inline constexpr float kExponentialSeries[] = {
    1.0f / 40320, 1.0f / 5040, 1.0f / 720, 1.0f / 120,
    1.0f / 24,    1.0f / 6,    1.0f / 2};

/// Beyond these the exponential is 0 or infinite anyway.
constexpr float kLeastExponent = -105.0f;
constexpr float kGreatestExponent = 89.0f;

/// From here on the hyperbolic tangent rounds to 1.
constexpr float kTanhLimit = 10.0f;

/// A polynomial by Horner's rule, from its highest degree down.
template <size_t Terms>
float evaluateSeries(const float (&series)[Terms], float x) {
  float sum = series[0];
  for (size_t term = 1; term < Terms; ++term)
    sum = sum * x + series[term];
  return sum;
}

/// e^x = 2^exponent * (1 + fraction)
struct ExponentialParts {
  int32_t exponent;
  float fraction;
};

/// Needs |x| < 128.
inline ExponentialParts splitExponential(float x) {
  float exponent = (x * kLog2OfE + kRoundingBias) - kRoundingBias;
  float rest = (x - exponent * kLn2High) - exponent * kLn2Low;
  float tail = evaluateSeries(kExponentialSeries, rest);
  return {static_cast<int32_t>(exponent), rest + rest * rest * tail};
}

/// Needs an exponent from -126 to 127, or -127 for zero.
inline float getPowerOfTwo(int32_t exponent) {
  uint32_t bits = static_cast<uint32_t>(exponent + 127) << 23;
  float power;
  std::memcpy(&power, &bits, sizeof(power));
  return power;
}

inline float exponential(float x) {
  // NaN takes the lower limit.
  float limited = x > kLeastExponent ? x : kLeastExponent;
  limited = limited < kGreatestExponent ? limited : kGreatestExponent;
  ExponentialParts parts = splitExponential(limited);
  // Two steps reach the subnormals and infinity, which one power cannot.
  int32_t half = parts.exponent / 2;
  float result = (1.0f + parts.fraction) * getPowerOfTwo(half) *
                 getPowerOfTwo(parts.exponent - half);
  return __builtin_isnan(x) ? x : result;
}

/// `decay` multiplies a series that is 2^32 too small by a power that is as
/// much too large, and so reaches the subnormals in one step.
constexpr int32_t kDecayShift = 32;

/// With this added, the low bits of an exponent are the field of that power.
constexpr float kExponentBias = kRoundingBias + 127 + kDecayShift;

/// Here the field is zero, and so is the result.
constexpr float kLeastDecay = -110.25f;

/// e^x to 4e-9 of itself within ln(2) / 2, from degree 6 down.
inline constexpr float kDecaySeries[] = {0.0013814467f * 0x1p-32f,
                                         0.008368781f * 0x1p-32f,
                                         0.041668393f * 0x1p-32f,
                                         0.1666652f * 0x1p-32f,
                                         0.49999994f * 0x1p-32f,
                                         0x1p-32f,
                                         0x1p-32f};

/// The exponential of what is not positive, in half the operations.
inline float decay(float x) {
  x = x < kLeastDecay ? kLeastDecay : x;
  float biased = x * kLog2OfE + kExponentBias;
  float exponent = biased - kExponentBias;
  float rest = exponent * -kLn2Low + (exponent * -kLn2High + x);
  float sum = evaluateSeries(kDecaySeries, rest);
  uint32_t bits;
  std::memcpy(&bits, &biased, sizeof(bits));
  return sum * getPowerOfTwo(int32_t(bits & 0xff) - 127);
}

inline float sigmoid(float x) {
  float small = decay(-__builtin_fabsf(x));
  return (x < 0 ? small : 1.0f) / (1.0f + small);
}

inline float silu(float x) { return x * sigmoid(x); }

/// erfc(x / sqrt(2)) is (1 + x * series(x))^-16 to within 3e-7: Abramowitz and
/// Stegun, formula 26.2.19. It needs no exponential.
inline constexpr float kNormalTailSeries[] = {0.0000053830f, 0.0000488906f,
                                              0.0000380036f, 0.0032776263f,
                                              0.0211410061f, 0.0498673470f};

/// Here that power has overflowed, and the tail is zero.
constexpr float kGeluLimit = 32.0f;

inline float gelu(float x) {
  float magnitude = __builtin_fabsf(x);
  magnitude = magnitude < kGeluLimit ? magnitude : kGeluLimit;
  float growth = evaluateSeries(kNormalTailSeries, magnitude) * magnitude;
  // The first two squares leave out the 1, whose rounding they would magnify.
  growth *= growth + 2.0f;
  float power = growth * (growth + 2.0f) + 1.0f;
  power *= power;
  return (x < 0 ? 0.0f : x) - magnitude / ((power + power) * power);
}

/// GELU's approximation by tanh, in which (1 + tanh(u)) / 2 is sigmoid(2 * u).
constexpr float kGeluCubic = 0.044715f;
constexpr float kGeluSlope = 2 * 0.79788456f;

inline float geluByTanh(float x) {
  return x * sigmoid((x * x * kGeluCubic + 1.0f) * x * kGeluSlope);
}

inline float hyperbolicTangent(float x) {
  float magnitude = __builtin_fabsf(x);
  magnitude = magnitude < kTanhLimit ? magnitude : kTanhLimit;
  // e^2x - 1, formed so that nothing cancels near zero.
  ExponentialParts parts = splitExponential(2.0f * magnitude);
  float power = getPowerOfTwo(parts.exponent);
  float growth = power * parts.fraction + (power - 1.0f);
  float result = __builtin_copysignf(growth / (growth + 2.0f), x);
  return __builtin_isnan(x) ? x : result;
}

} // namespace precast::kernels

#endif // PRECAST_RUNTIME_KERNELS_EXPONENTIAL_H
