#ifndef PRECAST_COMPILER_BACKENDS_CPU_KERNELS_INDEX_H
#define PRECAST_COMPILER_BACKENDS_CPU_KERNELS_INDEX_H

#include "dialects/graph/Extent.h"
#include "mlir/IR/Value.h"

namespace mlir::precast::cpu {

class KernelBuilder;

/// An integer in a kernel: an extent, which is mostly a constant, or an `index`
/// value. Arithmetic on these emits ops, and folds what is known, so that a
/// generator can be written once for loops that turn out to have one trip and
/// for those that do not. An extent that varies becomes a scalar of the call.
class Index {
public:
  Index(int64_t constant = 0) : extent(constant) {}
  Index(graph::Extent extent) : extent(std::move(extent)) {}
  Index(Value value, KernelBuilder &kernel) : value(value), kernel(&kernel) {}

  std::optional<int64_t> getConstant() const {
    return value ? std::nullopt : extent.getConstant();
  }
  bool is(int64_t constant) const { return getConstant() == constant; }
  /// Bounds, which say nothing of a value.
  int64_t getMin() const { return value ? INT64_MIN : extent.getMin(); }
  int64_t getMax() const { return value ? INT64_MAX : extent.getMax(); }
  Value materialize(KernelBuilder &at) const;

  friend Index operator+(const Index &lhs, const Index &rhs);
  friend Index operator-(const Index &lhs, const Index &rhs);
  friend Index operator*(const Index &lhs, const Index &rhs);
  /// These two need operands that are not negative.
  friend Index operator/(const Index &lhs, const Index &rhs);
  friend Index operator%(const Index &lhs, const Index &rhs);
  friend Index min(const Index &lhs, const Index &rhs);
  friend Index max(const Index &lhs, const Index &rhs);

private:
  template <typename Op, typename Fold>
  static Index combine(const Index &lhs, const Index &rhs, Fold fold);

  graph::Extent extent;
  Value value;
  KernelBuilder *kernel = nullptr;
};

/// From `begin` up to, but not including, `end`.
struct Range {
  Index begin;
  Index end;
};

/// A division of `total` units into blocks, of which the last may be short.
struct Blocking {
  /// The fewest blocks of at most `limit` units, as equal as they can be while
  /// a multiple of `step`, which is also the least size. A total that varies
  /// counts at its bound.
  static Blocking balance(const Index &total, int64_t limit, int64_t step = 1);

  Index getCount() const { return (total + (size - 1)) / size; }
  Range getBlock(const Index &block) const;
  /// Whether each block is a multiple of `step`.
  bool isDivisibleBy(int64_t step) const {
    return size % step == 0 && (total % step).is(0);
  }

  Index total;
  int64_t size;
};

} // namespace mlir::precast::cpu

#endif // PRECAST_COMPILER_BACKENDS_CPU_KERNELS_INDEX_H
