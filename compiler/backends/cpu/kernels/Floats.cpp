#include "compiler/backends/cpu/kernels/Floats.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "runtime/kernels/Arithmetic.h"

namespace mlir::precast::cpu {

using arith::CmpFPredicate;

Floats Floats::splat(float number, int64_t width,
                     ImplicitLocOpBuilder &builder) {
  auto type = VectorType::get(width, builder.getF32Type());
  return {
      arith::ConstantOp::create(builder, DenseElementsAttr::get(type, number)),
      builder};
}

int64_t Floats::getWidth() const {
  return cast<VectorType>(value.getType()).getNumElements();
}

Value Floats::materialize(Operand operand) const {
  return operand.value ? operand.value
                       : splat(operand.number, getWidth(), *builder).value;
}

Floats Floats::multiplyAdd(Operand factor, Operand term) const {
  Value multiplier = materialize(factor);
  return {vector::FMAOp::create(*builder, value, multiplier, materialize(term)),
          *builder};
}

Value Floats::operator<(Operand rhs) const {
  return arith::CmpFOp::create(*builder, CmpFPredicate::OLT, value,
                               materialize(rhs));
}

Value Floats::operator>(Operand rhs) const {
  return arith::CmpFOp::create(*builder, CmpFPredicate::OGT, value,
                               materialize(rhs));
}

Value Floats::isNaN() const {
  return arith::CmpFOp::create(*builder, CmpFPredicate::UNO, value, value);
}

Floats Floats::where(Value mask, Operand other) const {
  return {arith::SelectOp::create(*builder, mask, value, materialize(other)),
          *builder};
}

Floats Floats::unless(Value mask, Operand other) const {
  return {arith::SelectOp::create(*builder, mask, materialize(other), value),
          *builder};
}

// x86 tests the first operand for NaN, which need not wait for the second.
template <typename Op>
static Floats getExtreme(Floats soFar, Floats next) {
  return {Op::create(soFar.getBuilder(), next.get(), soFar.get(),
                     arith::FastMathFlags::nsz),
          soFar.getBuilder()};
}

Floats Floats::getGreater(Floats soFar, Floats next) {
  return getExtreme<arith::MaximumFOp>(soFar, next);
}

Floats Floats::getLesser(Floats soFar, Floats next) {
  return getExtreme<arith::MinimumFOp>(soFar, next);
}

Floats Floats::shuffle(Floats rhs, ArrayRef<int64_t> lanes) const {
  return {vector::ShuffleOp::create(*builder, value, rhs.value, lanes),
          *builder};
}

Floats Floats::spread(int64_t width) const {
  return shuffle(*this, SmallVector<int64_t>(width, 0));
}

Floats Floats::pad(int64_t width, float filler) const {
  int64_t own = getWidth();
  if (own == width)
    return *this;
  return shuffle(splat(filler, own, *builder),
                 llvm::map_to_vector(llvm::seq(width), [&](int64_t lane) {
                   return std::min(lane, own);
                 }));
}

Floats Floats::foldTo(int64_t width, Combine combine) const {
  int64_t half = getWidth() / 2;
  if (half < width)
    return *this;
  Floats low = shuffle(*this, llvm::to_vector(llvm::seq(half)));
  Floats high = shuffle(*this, llvm::to_vector(llvm::seq(half, 2 * half)));
  return combine(low, high).foldTo(width, combine);
}

Floats Floats::clamp(Operand low, Operand high) const {
  Floats raised = unless(*this < low, low);
  return raised.unless(raised > high, high);
}

Floats Floats::saturate(Operand low, Operand high) const {
  Floats raised = where(*this > low, low);
  return raised.where(raised < high, high);
}

Floats Floats::round() const {
  using ::precast::kernels::kRoundingBias;
  return (*this + kRoundingBias) - kRoundingBias;
}

Floats Floats::roundAny() const {
  // From here on, every f32 is whole.
  constexpr float kWhole = 0x1p23f;
  Floats magnitude = apply<math::AbsFOp>();
  Floats rounded =
      ((magnitude + kWhole) - kWhole).apply<math::CopySignOp>(*this);
  return rounded.where(magnitude < kWhole, *this);
}

Value Floats::toIntegers() const {
  return arith::FPToSIOp::create(
      *builder, VectorType::get(getWidth(), builder->getI32Type()), value);
}

Value Floats::getBits() const {
  return arith::BitcastOp::create(
      *builder, VectorType::get(getWidth(), builder->getI32Type()), value);
}

} // namespace mlir::precast::cpu
