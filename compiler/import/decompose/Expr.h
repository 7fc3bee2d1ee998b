// Lets a decomposition read as its formula: `select(x < 0, alpha * x, x)`.

#ifndef PRECAST_COMPILER_IMPORT_DECOMPOSE_EXPR_H
#define PRECAST_COMPILER_IMPORT_DECOMPOSE_EXPR_H

#include "compiler/import/decompose/Axes.h"

namespace mlir::precast {

class Operand;

/// A value, with the builder that extends it. Operators broadcast as NumPy's
/// do. As in graph::Builder, an error gives a null value, which gives a null
/// value in whatever uses it.
class Expr {
public:
  Expr(graph::Builder &builder, Value value)
      : builder(&builder), value(value) {}

  operator Value() const { return value; }
  explicit operator bool() const { return value != nullptr; }
  graph::Builder &getBuilder() const { return *builder; }

  /// The element type. For a null value it is null, and the shape is empty.
  Type getType() const;
  ArrayRef<int64_t> getShape() const;
  Extents getExtents() const;
  int64_t getRank() const { return getShape().size(); }
  bool isFloat() const { return isa_and_present<FloatType>(getType()); }
  bool isBool() const { return value && getType().isInteger(1); }
  bool isF32() const { return value && getType().isF32(); }

  /// Another value of the same builder.
  Expr wrap(Value other) const { return {*builder, other}; }
  /// Reports an error, and gives a null value.
  Expr fail(const Twine &message) const;
  /// Constants of rank 0 and of this element type.
  Expr scalar(double number) const;
  Expr integer(const Extent &number) const;

  template <typename Op, typename... Args>
  Expr apply(Args &&...rest) const {
    return wrap(builder->create<Op>(value, std::forward<Args>(rest)...));
  }
  Expr apply(graph::MathFunction function) const {
    return apply<graph::MathOp>(function);
  }
  template <typename Op, typename... Attributes>
  Expr combine(Expr other, Attributes... attributes) const {
    return wrap(builder->binary<Op>(value, other, attributes...));
  }

  /// A null type gives a null value.
  Expr castTo(Type type) const;
  Expr toF64() const { return castTo(builder->getOpBuilder().getF64Type()); }
  Expr toI64() const { return castTo(builder->getOpBuilder().getI64Type()); }
  Expr reshape(const Extents &shape) const {
    return wrap(builder->reshape(value, shape));
  }
  Expr broadcast(const Extents &shape) const {
    return wrap(builder->broadcast(value, shape));
  }
  Expr flatten() const { return reshape(getExtents().getProduct()); }
  Expr clamp(double min, double max) const;

  // Only lookup by argument finds these, so one operand is always an Expr.
  friend Expr operator+(Operand lhs, Operand rhs);
  friend Expr operator-(Operand lhs, Operand rhs);
  friend Expr operator*(Operand lhs, Operand rhs);
  friend Expr operator/(Operand lhs, Operand rhs);
  friend Expr operator<(Operand lhs, Operand rhs);
  friend Expr operator<=(Operand lhs, Operand rhs);
  friend Expr operator>(Operand lhs, Operand rhs);
  friend Expr operator>=(Operand lhs, Operand rhs);
  friend Expr isEqual(Operand lhs, Operand rhs);

  Expr operator-() const;
  // On bools these are the logical operations.
  Expr operator~() const;
  Expr operator&(Expr other) const;
  Expr operator|(Expr other) const;
  Expr operator^(Expr other) const;

private:
  graph::Builder *builder;
  Value value;
};

/// An Expr, or a number that takes the type of the other operand.
class Operand {
public:
  Operand(Expr expr) : expr(expr) {}
  Operand(double number) : number(number) {}

  Expr resolve(const Operand &other) const {
    return expr ? *expr : other.expr->scalar(number);
  }

private:
  std::optional<Expr> expr;
  double number = 0;
};

Expr select(Expr condition, Expr ifTrue, Expr ifFalse);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_IMPORT_DECOMPOSE_EXPR_H
