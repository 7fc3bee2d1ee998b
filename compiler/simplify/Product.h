#ifndef PRECAST_COMPILER_SIMPLIFY_PRODUCT_H
#define PRECAST_COMPILER_SIMPLIFY_PRODUCT_H

#include "dialects/graph/GraphOps.h"

namespace mlir::precast {

/// A tree of multiplications, however it was ordered and grouped.
class Product {
public:
  /// A value with other users is a factor, even if it is a product itself.
  static Product of(Value value);
  static Product ofScalar(float scalar);

  /// Whether its constants come to `wanted`, as nearly as they could be
  /// written.
  bool isScaledBy(float wanted) const;
  /// Whether this is `wanted` times `power` factors of `x`.
  bool is(float wanted, Value x, size_t power) const;
  /// If this is `x` times one other factor, that factor.
  Value getCofactor(Value x) const;

  SmallVector<Value, 3> factors;

private:
  void add(Value value, int depth);
  void expand(Value value, int depth);
  void allowFor(float scalar);

  float coefficient = 1;
  /// Relative. Exporters write constants to five digits or more.
  float tolerance = 1e-4f;
};

} // namespace mlir::precast

#endif // PRECAST_COMPILER_SIMPLIFY_PRODUCT_H
