#ifndef PRECAST_COMPILER_BACKENDS_CPU_KERNELS_FLOATS_H
#define PRECAST_COMPILER_BACKENDS_CPU_KERNELS_FLOATS_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Builders.h"

namespace mlir::precast::cpu {

/// A vector of f32 in a kernel. Each operator emits one unfused IEEE operation,
/// so a formula written with these gives the bits that it gives in C++.
class Floats {
public:
  /// The second operand of an operation: a vector, or a number for every lane.
  class Operand {
  public:
    Operand(const Floats &vector) : value(vector.value) {}
    Operand(float number) : number(number) {}

  private:
    friend class Floats;
    Value value;
    float number = 0;
  };

  Floats(Value value, ImplicitLocOpBuilder &builder)
      : value(value), builder(&builder) {}
  static Floats splat(float number, int64_t width,
                      ImplicitLocOpBuilder &builder);

  Value get() const { return value; }
  ImplicitLocOpBuilder &getBuilder() const { return *builder; }
  int64_t getWidth() const;

  Floats operator+(Operand rhs) const { return apply<arith::AddFOp>(rhs); }
  Floats operator-(Operand rhs) const { return apply<arith::SubFOp>(rhs); }
  Floats operator*(Operand rhs) const { return apply<arith::MulFOp>(rhs); }
  Floats operator/(Operand rhs) const { return apply<arith::DivFOp>(rhs); }

  /// this * factor + term. It is the exception: a target may fuse it.
  Floats multiplyAdd(Operand factor, Operand term) const;

  /// These give masks, which are false for NaN.
  Value operator<(Operand rhs) const;
  Value operator>(Operand rhs) const;
  Value isNaN() const;

  /// This where `mask` is set, and `other` elsewhere.
  Floats where(Value mask, Operand other) const;
  /// `other` where `mask` is set, and this elsewhere.
  Floats unless(Value mask, Operand other) const;

  /// For a running extreme. NaN wins, and of two zeros either, which spares x86
  /// half the instructions.
  static Floats getGreater(Floats soFar, Floats next);
  static Floats getLesser(Floats soFar, Floats next);

  /// The first lane, `width` times.
  Floats spread(int64_t width) const;
  /// With lanes of `filler` added, up to `width`.
  Floats pad(int64_t width, float filler) const;

  using Combine = Floats (*)(Floats, Floats);
  static Floats add(Floats lhs, Floats rhs) { return lhs + rhs; }
  /// It drops NaN, which reaches the sum of a softmax anyway.
  static Floats keepGreater(Floats lhs, Floats rhs) {
    return rhs.where(rhs > lhs, lhs);
  }
  /// Combines the two halves until `width` lanes are left.
  Floats foldTo(int64_t width, Combine combine) const;

  /// Lets NaN through.
  Floats clamp(Operand low, Operand high) const;
  /// Turns NaN into `low`.
  Floats saturate(Operand low, Operand high) const;
  /// Half to even, for magnitudes below 2^22.
  Floats round() const;

  /// The same for any magnitude, keeping the sign of a zero.
  Floats roundAny() const;
  /// Vectors of i32: the truncated values, and the bits.
  Value toIntegers() const;
  Value getBits() const;

  template <typename Op>
  Floats apply() const {
    return {Op::create(*builder, value), *builder};
  }
  template <typename Op>
  Floats apply(Operand rhs) const {
    return {Op::create(*builder, value, materialize(rhs)), *builder};
  }

private:
  Value materialize(Operand operand) const;
  Floats shuffle(Floats rhs, ArrayRef<int64_t> lanes) const;

  Value value;
  ImplicitLocOpBuilder *builder;
};

} // namespace mlir::precast::cpu

#endif // PRECAST_COMPILER_BACKENDS_CPU_KERNELS_FLOATS_H
