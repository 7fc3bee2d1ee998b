#ifndef PRECAST_RUNTIME_KERNELS_COMBINE_H
#define PRECAST_RUNTIME_KERNELS_COMBINE_H

#include "runtime/kernels/Attributes.h"
#include "runtime/kernels/Elements.h"

namespace precast::kernels {

/// The type to compute in so that overflow wraps. Types narrower than
/// `unsigned` would be promoted to `int`, where it is undefined.
template <typename T>
using Wrapping = std::conditional_t<
    std::is_floating_point_v<T>, T,
    std::conditional_t<sizeof(T) == sizeof(uint64_t), uint64_t, uint32_t>>;

/// The type in which to total many values.
template <typename T>
using Total = std::conditional_t<std::is_floating_point_v<T>, double, T>;

template <typename T>
T combine(Combiner combiner, T lhs, T rhs) {
  switch (combiner) {
  case Combiner::Add:
    return static_cast<T>(Wrapping<T>(lhs) + Wrapping<T>(rhs));
  case Combiner::Mul:
    return static_cast<T>(Wrapping<T>(lhs) * Wrapping<T>(rhs));
  case Combiner::Max:
    return getMaximum(lhs, rhs);
  case Combiner::Min:
    return getMinimum(lhs, rhs);
  default:
    return rhs;
  }
}

/// What combining no values gives.
template <typename T>
T getIdentity(Combiner combiner) {
  using Limits = std::numeric_limits<T>;
  if (combiner == Combiner::Max)
    return Limits::has_infinity ? -Limits::infinity() : Limits::lowest();
  if (combiner == Combiner::Min)
    return Limits::has_infinity ? Limits::infinity() : Limits::max();
  return combiner == Combiner::Mul ? 1 : 0;
}

} // namespace precast::kernels

#endif // PRECAST_RUNTIME_KERNELS_COMBINE_H
