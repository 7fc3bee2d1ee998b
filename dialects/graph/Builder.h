#ifndef PRECAST_DIALECTS_GRAPH_BUILDER_H
#define PRECAST_DIALECTS_GRAPH_BUILDER_H

#include "dialects/graph/GraphOps.h"

namespace mlir::precast::graph {

/// Builds ops, inferring their shapes, verifying them and folding them.
///
/// An invalid op is reported at the builder's location and gives a null value.
/// A null operand gives a null value too, so a caller need only check its last
/// result; an optional operand must be checked before it is passed. Operands
/// that fold away are left for dead code elimination.
///
/// Extents that must be equal, but vary and are not known to be, are required
/// to be when the program runs.
class Builder {
public:
  Builder(OpBuilder &builder, Location loc) : builder(builder), loc(loc) {}

  OpBuilder &getOpBuilder() const { return builder; }
  Location getLoc() const { return loc; }

  /// An op with an inferred shape and the element type of `input`. The rest are
  /// its other operands and attributes, as its ODS builder takes them.
  template <typename Op, typename... Args>
  Value create(Value input, Args &&...rest) {
    return createAs<Op>(input ? getElementType(input) : nullptr, input,
                        std::forward<Args>(rest)...);
  }

  /// The same, with another element type.
  template <typename Op, typename... Args>
  Value createAs(Type elementType, Value input, Args &&...rest) {
    constexpr size_t optional =
        llvm::is_one_of<Op, ConvOp, LayerNormOp, MatMulOp, RmsNormOp>::value ? 2
        : std::is_same_v<Op, BlockMatMulOp>                                  ? 3
                                            : SIZE_MAX;
    const bool missing[] = {!input, isNull(rest)...};
    for (size_t position = 0; position < std::size(missing); ++position)
      if (missing[position] && position != optional)
        return nullptr;
    return finish(Op::create(builder, loc,
                             getTensorType(input).clone(elementType), input,
                             std::forward<Args>(rest)...));
  }

  /// `bitcast`, `cast`, `quantize` or `dequantize`.
  template <typename Op>
  Value convert(Value input, Type elementType) {
    return createAs<Op>(elementType, input);
  }

  /// Casts a node's result to the type that it has in the model.
  Value castResult(Value input, Type elementType);

  /// A binary op that broadcasts as NumPy does, adding leading axes.
  template <typename Op, typename... Attributes>
  Value binary(Value lhs, Value rhs, Attributes... attributes) {
    if (!lhs || !rhs)
      return nullptr;
    size_t rank = std::max(getShape(lhs).size(), getShape(rhs).size());
    lhs = expandToRank(lhs, rank);
    return create<Op>(lhs, expandToRank(rhs, rank), attributes...);
  }

  /// These two broadcast likewise.
  Value compare(Comparison kind, Value lhs, Value rhs);
  Value select(Value condition, Value ifTrue, Value ifFalse);

  Value topK(Value input, int64_t axis, const Extent &k, bool largest);

  /// `zeroPoints` may be null.
  Value dequantizeBlocks(Value input, Value scales, Value zeroPoints,
                         ArrayRef<int64_t> block);

  /// A copy of `op` over other operands, with the element type that it had.
  /// `adjust` may change the copy's attributes before its shape is inferred.
  Value rebuild(Operation *op, ValueRange operands,
                function_ref<void(Operation *)> adjust = nullptr);

  /// The same, with another element type.
  Value retype(Operation *op, ValueRange operands, Type elementType);

  /// `elementType` adds an encoding to the stored values.
  Value constant(TypedAttr value, Type elementType = nullptr);
  Value constant(ArrayRef<float> values, ArrayRef<int64_t> shape);
  /// A constant of i64.
  Value indices(ArrayRef<int64_t> values, ArrayRef<int64_t> shape);

  /// The same, unless some of the values vary.
  Value sizes(const Extents &values, ArrayRef<int64_t> shape);

  /// Fails each run in which the two differ, and fails now if all would.
  LogicalResult require(const Extent &lhs, const Extent &rhs,
                        const Twine &message);
  /// `input`, where `axis` is required to have `extent`.
  Value conform(Value input, size_t axis, const Extent &extent);
  /// A new symbol for the i64 `value`, which is required to be from 0 to `max`.
  /// It is called `count(NAME)`, or `inner_count(NAME)` within a region.
  FailureOr<Extent> bind(Value value, StringRef name, int64_t max);

  Value reshape(Value input, const Extents &shape);
  Value expandToRank(Value input, size_t rank);
  /// Adds leading axes if it must.
  Value broadcast(Value input, const Extents &shape);
  Value transpose(Value input, ArrayRef<int64_t> permutation);
  /// Swaps the last two axes.
  Value transposeMatrices(Value input);
  Value concat(ValueRange inputs, int64_t axis);
  Value slice(Value input, ArrayRef<int64_t> starts, ArrayRef<int64_t> steps,
              const Extents &shape);
  Value pad(Value input, ArrayRef<int64_t> before, ArrayRef<int64_t> after,
            float value = 0);
  Value clamp(Value input, float min, float max);

  /// Between [batch, channels, spatial...] and the layout of the spatial ops.
  Value toChannelsLast(Value input);
  Value toChannelsFirst(Value input);

  /// The stored values, as plain elements of at least a byte.
  Value getStoredValues(Value input);
  /// Moves a constant of any element type, by moving its stored values. Scales
  /// for each channel then follow `axis`.
  Value rearrangeConstant(Value constant, int32_t axis,
                          function_ref<Value(Value)> move);

private:
  template <typename Argument>
  static bool isNull(const Argument &argument) {
    if constexpr (std::is_convertible_v<Argument, Value>)
      return !Value(argument);
    else if constexpr (std::is_convertible_v<Argument, ArrayRef<Value>>)
      return llvm::is_contained(ArrayRef<Value>(argument), Value());
    else
      return false;
  }

  /// The type of `input` under `shape`, or null after reporting that it is
  /// invalid.
  RankedTensorType withShape(Value input, const Extents &shape);
  Value sizesAs(RankedTensorType type, const Extents &values);
  LogicalResult reconcile(Operation *op);
  Value finish(Operation *op);

  OpBuilder &builder;
  Location loc;
};

/// The permutation that `toChannelsFirst` applies.
SmallVector<int64_t> getChannelsFirstOrder(size_t rank);

/// How often `op` repeats its input along each axis.
SmallVector<int64_t> getMultiples(BroadcastOp op);

} // namespace mlir::precast::graph

#endif // PRECAST_DIALECTS_GRAPH_BUILDER_H
