#ifndef PRECAST_COMPILER_PLAN_VARIANTCHOICE_H
#define PRECAST_COMPILER_PLAN_VARIANTCHOICE_H

#include "compiler/plan/BodyBuilder.h"
#include "dialects/graph/Methods.h"

#include <map>

namespace mlir::precast {

/// Checks that the variants of a method differ only in their extents, and in
/// the ints that they fix.
LogicalResult verifyVariants(const graph::MethodVariants &method);

/// The reports of all the variants, as attributes of their one method.
NamedAttrList mergeReports(const graph::MethodVariants &method);

/// Builds the scalars by which a method picks one of its variants. With only
/// one, it builds nothing.
class VariantChoice {
public:
  /// A number for each variant.
  using Column = SmallVector<int64_t>;

  /// What a buffer needs to hold a port of any variant.
  struct Port {
    program::BufferType type;
    SmallVector<Value> extents;
  };

  VariantChoice(const graph::MethodVariants &method, BodyBuilder &body)
      : method(method), body(body) {}

  /// `tensors` has the port in each variant.
  Port addInput(ArrayRef<Value> tensors, StringRef name);
  /// An int input that must be its variant's entry of `values`.
  void addScalarInput(Value scalar, const Column &values, StringRef name);
  /// After the inputs. The run fails here unless they suit a variant.
  void choose();
  /// After `choose`.
  Port addOutput(ArrayRef<Value> tensors);

  /// Not zero if the inputs are for this variant.
  Value isChosen(size_t variant) const { return flags[variant]; }

private:
  struct Criterion {
    std::string name;
    Column values;
    Value scalar;
  };

  static Port
  describe(ArrayRef<Value> tensors,
           function_ref<Value(const Column &, size_t axis)> getExtent);
  StringRef findDim(const Column &values) const;
  Value compute(program::Operator kind, Value lhs, Value rhs);
  Value compute(program::Operator kind, Value lhs, int64_t rhs);

  const graph::MethodVariants &method;
  BodyBuilder &body;
  SmallVector<Criterion, 2> criteria;
  /// Extents that agree in every variant are one scalar.
  std::map<Column, Value> extents;
  SmallVector<Value> flags;
};

} // namespace mlir::precast

#endif // PRECAST_COMPILER_PLAN_VARIANTCHOICE_H
