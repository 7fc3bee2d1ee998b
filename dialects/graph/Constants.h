// The values of constants: dense elements, mapped resources, and deferred
// computations over those.

#ifndef PRECAST_DIALECTS_GRAPH_CONSTANTS_H
#define PRECAST_DIALECTS_GRAPH_CONSTANTS_H

#include "dialects/graph/KernelInvocation.h"
#include "mlir/IR/BuiltinAttributes.h"

namespace mlir::precast::graph {

/// Constants up to this size are held by value, so that patterns see them, and
/// results up to it fold at once.
constexpr int64_t kMaxEagerBytes = 16 << 10;

/// The stored values of a constant, aligned for their type. It borrows from the
/// attribute where it can.
class ConstantData {
public:
  static ConstantData borrow(ArrayRef<char> bytes);
  static ConstantData allocate(size_t size);
  /// For a size that no data backs: a small model can describe terabytes.
  static FailureOr<ConstantData> tryAllocate(size_t size,
                                             std::optional<Location> loc);

  ArrayRef<char> getBytes() const { return bytes; }
  /// Only for allocated data.
  char *getMutableBytes() { return owned.get(); }

  template <typename T>
  ArrayRef<T> getValues() const {
    return {reinterpret_cast<const T *>(bytes.data()),
            bytes.size() / sizeof(T)};
  }

private:
  ArrayRef<char> bytes;
  std::unique_ptr<char[]> owned;
};

/// A float of this magnitude is taken for a mask's stand-in for infinity.
constexpr float kMaskMagnitude = 1e8f;

/// Whether `evaluate` knows this kind of attribute.
bool isConstantAttr(Attribute attribute);

/// Computes a constant's bytes, reporting a failure at `loc` if there is one.
FailureOr<ConstantData> evaluate(Attribute constant,
                                 std::optional<Location> loc);

/// Null unless `value` is the result of a `graph.constant`.
TypedAttr getConstantAttr(Value value);

/// The real values of a float or dequantized constant, or null.
TypedAttr getRealConstant(Value value);

/// Evaluates `value`. Fails, silently, if it is not a constant.
FailureOr<ConstantData> evaluate(Value value);

/// The 16-bit float type from which a large f32 constant was widened, if it has
/// only been rearranged since. Otherwise null.
Type findShortSource(Value value);

/// An attribute that owns a copy of `bytes`. A bool takes a byte.
TypedAttr copyToAttr(RankedTensorType storageType, ArrayRef<char> bytes);

/// The result of a kernel over constants: its elements if all is small, and
/// else a deferred computation. Null if the kernel fails on these values.
TypedAttr foldKernel(const KernelSpec &spec, ArrayRef<Attribute> operands,
                     TypeRange operandTypes, RankedTensorType resultType);

} // namespace mlir::precast::graph

#endif // PRECAST_DIALECTS_GRAPH_CONSTANTS_H
