#ifndef PRECAST_COMPILER_BACKENDS_CPU_KERNELS_INDEX_H
#define PRECAST_COMPILER_BACKENDS_CPU_KERNELS_INDEX_H

#include "mlir/IR/Builders.h"

namespace mlir::precast::cpu {

/// An integer in a kernel: a constant, or an `index` value. Arithmetic on these
/// emits ops, and folds what is known, so that a generator can be written once
/// for loops that turn out to have one trip and for those that do not.
class Index {
public:
  Index(int64_t constant = 0) : constant(constant) {}
  Index(Value value, ImplicitLocOpBuilder &builder)
      : value(value), builder(&builder) {}

  std::optional<int64_t> getConstant() const {
    return value ? std::nullopt : std::optional(constant);
  }
  Value materialize(ImplicitLocOpBuilder &at) const;

  friend Index operator+(Index lhs, Index rhs);
  friend Index operator-(Index lhs, Index rhs);
  friend Index operator*(Index lhs, Index rhs);
  /// These two need operands that are not negative.
  friend Index operator/(Index lhs, Index rhs);
  friend Index operator%(Index lhs, Index rhs);
  friend Index min(Index lhs, Index rhs);
  friend Index max(Index lhs, Index rhs);

private:
  template <typename Op, typename Fold>
  static Index combine(Index lhs, Index rhs, Fold fold);

  int64_t constant = 0;
  Value value;
  ImplicitLocOpBuilder *builder = nullptr;
};

/// From `begin` up to, but not including, `end`.
struct Range {
  Index begin;
  Index end;
};

/// A division of `total` units into blocks, of which the last may be short.
struct Blocking {
  /// The fewest blocks of at most `limit` units, as equal as they can be while
  /// a multiple of `step`, which is also the least size.
  static Blocking balance(int64_t total, int64_t limit, int64_t step = 1);

  int64_t getCount() const { return llvm::divideCeil(total, size); }
  Range getBlock(Index block) const;

  int64_t total;
  int64_t size;
};

} // namespace mlir::precast::cpu

#endif // PRECAST_COMPILER_BACKENDS_CPU_KERNELS_INDEX_H
