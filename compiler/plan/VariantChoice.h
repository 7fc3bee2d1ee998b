#ifndef PRECAST_COMPILER_PLAN_VARIANTCHOICE_H
#define PRECAST_COMPILER_PLAN_VARIANTCHOICE_H

#include "compiler/plan/ExtentRegisters.h"
#include "dialects/graph/Methods.h"

namespace mlir::precast {

/// Builds the scalars by which a method picks one of its variants, and gives
/// that variant's symbols their values. For a single static one it builds
/// nothing.
class VariantChoice {
public:
  /// An extent for each variant.
  using Column = graph::Extents;

  /// What a buffer needs to hold a port of any variant.
  struct Port {
    program::BufferType type;
    SmallVector<Value> extents;
  };

  VariantChoice(const graph::MethodVariants &method, OpBuilder &builder)
      : method(method), builder(builder),
        registers(method.functions.size(), ExtentRegisters(builder)) {}

  /// `tensors` has the port in each variant.
  Port addInput(ArrayRef<Value> tensors, StringRef name);
  /// An int input that must be its variant's entry of `values`.
  void addScalarInput(Value scalar, const Column &values, StringRef name);
  /// After the inputs. The run fails here unless they suit a variant.
  LogicalResult choose();

  // The rest come after `choose`.

  /// Whether the shape of an output follows from those of the inputs.
  bool knowsShape(ArrayRef<Value> tensors) const;
  /// Only if it does.
  Port addOutput(ArrayRef<Value> tensors);
  /// The same, where `getExtent` gives each extent that is not constant.
  static Port
  describe(ArrayRef<Value> tensors,
           function_ref<Value(const Column &, size_t axis)> getExtent);

  /// Not zero if the inputs are for this variant.
  Value isChosen(size_t variant) const { return flags[variant]; }
  const ExtentRegisters &getRegisters(size_t variant) const {
    return registers[variant];
  }

private:
  struct Criterion {
    std::string name;
    Column values;
    Value scalar;
  };

  StringRef findDim(const Column &values) const;
  Value findScalar(const Column &values) const;
  FailureOr<Value> matchInputs(size_t variant);

  const graph::MethodVariants &method;
  OpBuilder &builder;
  /// Extents that agree in every variant are one of these.
  SmallVector<Criterion, 2> criteria;
  SmallVector<ExtentRegisters, 1> registers;
  SmallVector<Value> flags;
};

} // namespace mlir::precast

#endif // PRECAST_COMPILER_PLAN_VARIANTCHOICE_H
