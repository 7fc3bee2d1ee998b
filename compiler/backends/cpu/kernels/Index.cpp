#include "compiler/backends/cpu/kernels/Index.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

namespace mlir::precast::cpu {

Value Index::materialize(ImplicitLocOpBuilder &at) const {
  return value ? value : arith::ConstantIndexOp::create(at, constant);
}

template <typename Op, typename Fold>
Index Index::combine(Index lhs, Index rhs, Fold fold) {
  if (!lhs.value && !rhs.value)
    return fold(lhs.constant, rhs.constant);
  ImplicitLocOpBuilder &builder = lhs.value ? *lhs.builder : *rhs.builder;
  Value left = lhs.materialize(builder);
  Value right = rhs.materialize(builder);
  return {Op::create(builder, left, right), builder};
}

Index operator+(Index lhs, Index rhs) {
  if (lhs.getConstant() == 0 || rhs.getConstant() == 0)
    return lhs.getConstant() == 0 ? rhs : lhs;
  return Index::combine<arith::AddIOp>(lhs, rhs, std::plus());
}

Index operator-(Index lhs, Index rhs) {
  if (rhs.getConstant() == 0)
    return lhs;
  return Index::combine<arith::SubIOp>(lhs, rhs, std::minus());
}

Index operator*(Index lhs, Index rhs) {
  if (lhs.getConstant() == 0 || rhs.getConstant() == 0)
    return 0;
  if (lhs.getConstant() == 1 || rhs.getConstant() == 1)
    return lhs.getConstant() == 1 ? rhs : lhs;
  return Index::combine<arith::MulIOp>(lhs, rhs, std::multiplies());
}

Index operator/(Index lhs, Index rhs) {
  if (rhs.getConstant() == 1)
    return lhs;
  return Index::combine<arith::DivUIOp>(lhs, rhs, std::divides());
}

Index operator%(Index lhs, Index rhs) {
  if (rhs.getConstant() == 1)
    return 0;
  return Index::combine<arith::RemUIOp>(lhs, rhs, std::modulus());
}

Index min(Index lhs, Index rhs) {
  return Index::combine<arith::MinSIOp>(
      lhs, rhs, [](int64_t a, int64_t b) { return std::min(a, b); });
}

Index max(Index lhs, Index rhs) {
  return Index::combine<arith::MaxSIOp>(
      lhs, rhs, [](int64_t a, int64_t b) { return std::max(a, b); });
}

Blocking Blocking::balance(int64_t total, int64_t limit, int64_t step) {
  int64_t steps = llvm::divideCeil(total, step);
  int64_t count = llvm::divideCeil(steps, std::max<int64_t>(limit / step, 1));
  return {total, static_cast<int64_t>(llvm::divideCeil(steps, count)) * step};
}

Range Blocking::getBlock(Index block) const {
  if (getCount() == 1)
    return {0, total};
  Index begin = block * size;
  return {begin, total % size == 0 ? begin + size : min(begin + size, total)};
}

} // namespace mlir::precast::cpu
