#include "compiler/backends/cpu/kernels/Index.h"

#include "compiler/backends/cpu/kernels/KernelBuilder.h"

namespace mlir::precast::cpu {

using graph::Extent;

Value Index::materialize(KernelBuilder &at) const {
  if (value)
    return value;
  return extent.varies() ? at.getScalar(extent)
                         : arith::ConstantIndexOp::create(at, extent.getMax());
}

template <typename Op, typename Fold>
Index Index::combine(const Index &lhs, const Index &rhs, Fold fold) {
  if (!lhs.value && !rhs.value)
    return fold(lhs.extent, rhs.extent);
  KernelBuilder &kernel = lhs.value ? *lhs.kernel : *rhs.kernel;
  Value left = lhs.materialize(kernel);
  Value right = rhs.materialize(kernel);
  return {Op::create(kernel, left, right), kernel};
}

Index operator+(const Index &lhs, const Index &rhs) {
  if (lhs.is(0) || rhs.is(0))
    return lhs.is(0) ? rhs : lhs;
  return Index::combine<arith::AddIOp>(lhs, rhs, std::plus());
}

Index operator-(const Index &lhs, const Index &rhs) {
  if (rhs.is(0))
    return lhs;
  return Index::combine<arith::SubIOp>(lhs, rhs, std::minus());
}

Index operator*(const Index &lhs, const Index &rhs) {
  if (lhs.is(0) || rhs.is(0))
    return 0;
  if (lhs.is(1) || rhs.is(1))
    return lhs.is(1) ? rhs : lhs;
  return Index::combine<arith::MulIOp>(lhs, rhs, std::multiplies());
}

// Extents are computed before the call, even one that then has nothing to do,
// so these two keep a divisor from 0.

Index operator/(const Index &lhs, const Index &rhs) {
  if (rhs.is(1))
    return lhs;
  return Index::combine<arith::DivUIOp>(
      lhs, rhs,
      [](const Extent &a, const Extent &b) { return floorDiv(a, max(b, 1)); });
}

Index operator%(const Index &lhs, const Index &rhs) {
  if (rhs.is(1))
    return 0;
  return Index::combine<arith::RemUIOp>(
      lhs, rhs,
      [](const Extent &a, const Extent &b) { return floorMod(a, max(b, 1)); });
}

Index min(const Index &lhs, const Index &rhs) {
  return Index::combine<arith::MinSIOp>(
      lhs, rhs, [](const Extent &a, const Extent &b) { return min(a, b); });
}

Index max(const Index &lhs, const Index &rhs) {
  return Index::combine<arith::MaxSIOp>(
      lhs, rhs, [](const Extent &a, const Extent &b) { return max(a, b); });
}

Blocking Blocking::balance(const Index &total, int64_t limit, int64_t step) {
  int64_t steps = llvm::divideCeil(total.getMax(), step);
  int64_t count = llvm::divideCeil(steps, std::max<int64_t>(limit / step, 1));
  return {total, static_cast<int64_t>(llvm::divideCeil(steps, count)) * step};
}

Range Blocking::getBlock(const Index &block) const {
  if (total.getMax() <= size)
    return {0, total};
  Index begin = block * size;
  return {begin, isDivisibleBy(size) ? begin + size : min(begin + size, total)};
}

} // namespace mlir::precast::cpu
