// The ints that choose among a kernel's variants. They are stored in programs,
// so values are only ever added at the end.

#ifndef PRECAST_RUNTIME_KERNELS_ATTRIBUTES_H
#define PRECAST_RUNTIME_KERNELS_ATTRIBUTES_H

#include <cstdint>

namespace precast::kernels {

/// Round is half to even.
enum class MathFunction : int64_t {
  Abs,
  Floor,
  Ceil,
  Round,
  Sqrt,
  Exp,
  Expm1,
  Log,
  Log1p,
  Erf,
  Sin,
  Cos,
  Tan,
  Asin,
  Acos,
  Atan,
  Sinh,
  Cosh,
  Tanh,
  Asinh,
  Acosh,
  Atanh,
  Count,
};

enum class Comparison : int64_t { Equal, Less, LessEqual, Count };

enum class BitOperation : int64_t {
  And,
  Or,
  Xor,
  ShiftLeft,
  ShiftRight,
  Count
};

/// How two values become one. Replace keeps the second.
enum class Combiner : int64_t { Add, Mul, Max, Min, Replace, Count };

} // namespace precast::kernels

#endif // PRECAST_RUNTIME_KERNELS_ATTRIBUTES_H
