#include "compiler/simplify/Product.h"

#include "compiler/simplify/Matchers.h"

namespace mlir::precast {

using namespace graph;

/// No spelling has more operations in one product than this.
static constexpr int kMaxDepth = 4;

Product Product::of(Value value) {
  Product product;
  product.expand(value, kMaxDepth);
  return product;
}

Product Product::ofScalar(float scalar) {
  Product product;
  product.coefficient = scalar;
  product.allowFor(scalar);
  return product;
}

bool Product::isScaledBy(float wanted) const {
  return std::abs(coefficient - wanted) < tolerance * std::abs(wanted);
}

bool Product::is(float wanted, Value x, size_t power) const {
  return isScaledBy(wanted) && factors.size() == power &&
         llvm::all_of(factors, [&](Value factor) { return factor == x; });
}

Value Product::getCofactor(Value x) const {
  if (factors.size() != 2 || !llvm::is_contained(factors, x))
    return nullptr;
  return factors[factors[0] == x ? 1 : 0];
}

/// A constant that has no more bits than bf16 or f16 may have been rounded to
/// that type, by half a unit in its last place.
void Product::allowFor(float scalar) {
  int exponent = 0;
  float fraction = std::frexp(std::abs(scalar), &exponent);
  auto fits = [&](float units) {
    return fraction * units == std::trunc(fraction * units);
  };
  // A number as round as 6 was written so.
  if (fits(0x1p4f))
    return;
  for (float units : {0x1p8f, 0x1p11f})
    if (fits(units))
      tolerance = std::max(tolerance, 0.5f / (fraction * units));
}

void Product::add(Value value, int depth) {
  if (std::optional<float> scalar = matchScalar(value)) {
    coefficient *= *scalar;
    allowFor(*scalar);
  } else {
    expand(value, value.hasOneUse() ? depth : 0);
  }
}

void Product::expand(Value value, int depth) {
  auto mul = value.getDefiningOp<MulOp>();
  auto div = value.getDefiningOp<DivOp>();
  std::optional<float> divisor = div ? matchScalar(div.getRhs()) : std::nullopt;
  if (depth > 0 && mul) {
    add(mul.getLhs(), depth - 1);
    add(mul.getRhs(), depth - 1);
  } else if (depth > 0 && divisor) {
    coefficient /= *divisor;
    allowFor(*divisor);
    add(div.getLhs(), depth - 1);
  } else {
    factors.push_back(value);
  }
}

} // namespace mlir::precast
