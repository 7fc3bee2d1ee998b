// Quantized arithmetic, specified once. The portable kernels, the simulator and
// the compiler all take it from here, and generated code must give the same
// bits. Every float operation is IEEE f32 and unfused, so whatever includes
// this is built with -ffp-contract=off.
//
// With s for a scale, and x, a, b, w for stored values less their zero points:
//
//   quantize             round(real / sy)
//   dequantize           float(x) * sx
//   quantize, again      round(float(x) * getRescale(sx, sy))
//   conv, matmul         round(float(sum(x * w) + bias) * getProductRescale())
//     to plain int32     sum(x * w) + bias, wrapped
//     of a real input    sum(real * dequantize(w)) + bias, in any order
//   mul                  round(float(a * b) * getProductRescale(sa, sb, sy))
//   add, sub             round(float(a) * getRescale(sa, sy) +-
//                              float(b) * getRescale(sb, sy))
//   avg_pool, mean       round(float(sum(x)) * (getRescale(sx, sy) / count))
//   clamp                on stored values, between the quantized bounds
//   max_pool, movement   on stored values; input and output share an encoding
//   any other op         quantize(op(dequantize(x)))
//
// Sums are exact, and `round` is `roundToStored`.

#ifndef PRECAST_RUNTIME_KERNELS_ARITHMETIC_H
#define PRECAST_RUNTIME_KERNELS_ARITHMETIC_H

#include <cstdint>

namespace precast::kernels {

/// Adding this to a float below 2^22 leaves no fraction bits, so the addition
/// itself rounds half to even, with no call to libm.
constexpr float kRoundingBias = 12582912.0f;

/// Rounds half to even, adds the zero point and clamps to [lowest, highest],
/// which spans at most 16 bits. NaN becomes `lowest`.
inline int32_t roundToStored(float value, int32_t zeroPoint, int32_t lowest,
                             int32_t highest) {
  auto low = static_cast<float>(lowest - zeroPoint);
  auto high = static_cast<float>(highest - zeroPoint);
  value = value > low ? value : low;
  value = value < high ? value : high;
  return static_cast<int32_t>((value + kRoundingBias) - kRoundingBias) +
         zeroPoint;
}

inline float getRescale(float inputScale, float outputScale) {
  return inputScale / outputScale;
}

inline float getProductRescale(float lhsScale, float rhsScale,
                               float outputScale) {
  return (lhsScale * rhsScale) / outputScale;
}

/// Lets NaN through.
inline float clamp(float value, float low, float high) {
  value = value < low ? low : value;
  return value > high ? high : value;
}

inline float hardSigmoid(float value, float alpha, float beta) {
  return clamp(value * alpha + beta, 0.0f, 1.0f);
}

inline float hardSwish(float value) {
  return value * hardSigmoid(value, 1.0f / 6.0f, 0.5f);
}

} // namespace precast::kernels

#endif // PRECAST_RUNTIME_KERNELS_ARITHMETIC_H
