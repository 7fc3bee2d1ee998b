#include "compiler/import/decompose/Expr.h"

namespace mlir::precast {

using graph::BitOperation;
using graph::Comparison;

Type Expr::getType() const {
  return value ? graph::getElementType(value) : nullptr;
}

ArrayRef<int64_t> Expr::getShape() const {
  return value ? graph::getShape(value) : ArrayRef<int64_t>();
}

Extents Expr::getExtents() const {
  return value ? graph::getExtents(value) : Extents();
}

Expr Expr::fail(const Twine &message) const {
  emitError(builder->getLoc()) << message;
  return wrap(nullptr);
}

Expr Expr::scalar(double number) const {
  auto type = RankedTensorType::get({}, builder->getOpBuilder().getF64Type());
  return wrap(builder->constant(DenseElementsAttr::get(type, number)))
      .castTo(getType());
}

Expr Expr::integer(const Extent &number) const {
  return wrap(buildIndex(*builder, number)).castTo(getType());
}

Expr Expr::clamp(double min, double max) const {
  // The op's own bounds are f32.
  if (!value || !getType().isF64() || (float(min) == min && float(max) == max))
    return wrap(builder->clamp(value, min, max));
  return combine<graph::MaxOp>(scalar(min)).combine<graph::MinOp>(scalar(max));
}

Expr Expr::castTo(Type type) const {
  return wrap(type ? builder->convert<graph::CastOp>(value, type) : nullptr);
}

template <typename Op>
static Expr combineOperands(Operand lhs, Operand rhs) {
  return lhs.resolve(rhs).combine<Op>(rhs.resolve(lhs));
}

Expr operator+(Operand lhs, Operand rhs) {
  return combineOperands<graph::AddOp>(lhs, rhs);
}
Expr operator-(Operand lhs, Operand rhs) {
  return combineOperands<graph::SubOp>(lhs, rhs);
}
Expr operator*(Operand lhs, Operand rhs) {
  return combineOperands<graph::MulOp>(lhs, rhs);
}
Expr operator/(Operand lhs, Operand rhs) {
  return combineOperands<graph::DivOp>(lhs, rhs);
}

static Expr compare(Comparison kind, Operand first, Operand second) {
  Expr lhs = first.resolve(second), rhs = second.resolve(first);
  if (kind == Comparison::Equal && lhs.isBool() && rhs.isBool())
    return ~(lhs ^ rhs);
  return lhs.wrap(lhs.getBuilder().compare(kind, lhs, rhs));
}

Expr operator<(Operand lhs, Operand rhs) {
  return compare(Comparison::Less, lhs, rhs);
}
Expr operator<=(Operand lhs, Operand rhs) {
  return compare(Comparison::LessEqual, lhs, rhs);
}
Expr operator>(Operand lhs, Operand rhs) { return rhs < lhs; }
Expr operator>=(Operand lhs, Operand rhs) { return rhs <= lhs; }
Expr isEqual(Operand lhs, Operand rhs) {
  return compare(Comparison::Equal, lhs, rhs);
}

/// A product, unlike a difference, gives zero the other sign.
Expr Expr::operator-() const { return *this * integer(-1); }

Expr Expr::operator~() const { return *this ^ integer(-1); }
Expr Expr::operator&(Expr other) const {
  return combine<graph::BitwiseOp>(other, BitOperation::And);
}
Expr Expr::operator|(Expr other) const {
  return combine<graph::BitwiseOp>(other, BitOperation::Or);
}
Expr Expr::operator^(Expr other) const {
  return combine<graph::BitwiseOp>(other, BitOperation::Xor);
}

Expr select(Expr condition, Expr ifTrue, Expr ifFalse) {
  return condition.wrap(
      condition.getBuilder().select(condition, ifTrue, ifFalse));
}

} // namespace mlir::precast
