#ifndef PRECAST_COMPILER_IMPORT_TORCH_NODE_H
#define PRECAST_COMPILER_IMPORT_TORCH_NODE_H

#include "compiler/import/decompose/Selection.h"
#include "compiler/import/torch/Scope.h"

namespace mlir::precast::torch {

/// A call of an ATen op, as its converter sees it. An argument that is None
/// counts as left out. A getter that fails reports it, gives a harmless value,
/// and fails the node whatever the converter goes on to do.
class Node {
public:
  Node(Json node, const Scope &scope, graph::Builder &builder)
      : node(node), scope(scope), builder(builder) {}

  graph::Builder &getBuilder() const { return builder; }
  const Scope &getScope() const { return scope; }
  Location getLoc() const { return builder.getLoc(); }
  Expr wrap(Value value) const { return {builder, value}; }
  bool hasFailed() const { return isFailed; }
  Expr fail(const Twine &message);

  bool has(StringRef name) const { return static_cast<bool>(find(name)); }
  bool isTensor(StringRef name) const {
    return find(name).getTag() == "as_tensor";
  }
  /// The name of a tensor argument in the graph.
  StringRef getTensorName(StringRef name) const;
  /// The type that the exporter recorded for a tensor of floats, or else null.
  FloatType getRecordedFloats(StringRef name);
  /// Fails the node if the extents of an argument vary.
  bool expectStaticInputs();
  /// Whether an argument is a tensor, or a number that depends on the data.
  bool isVariable(StringRef name);
  /// The node that computes a tensor argument, if it calls `target`, such as
  /// "aten.sub.Tensor". What is built through it belongs to this node.
  std::optional<Node> getProducer(StringRef name, StringRef target) const;
  /// The `Argument`s in order, for ops that give them no names.
  SmallVector<Json> getArguments() const;

  /// A tensor, or a number as a tensor of rank 0. f16 and bf16 come as f32, and
  /// the results are rounded back. Never null: after a failure it is a scalar.
  Expr get(StringRef name = "self");
  /// Null if it is left out.
  Expr getOptional(StringRef name) {
    return has(name) ? get(name) : wrap(nullptr);
  }
  /// Converted to the type of the result, as PyTorch promotes operands.
  Expr getPromoted(StringRef name = "self") {
    return get(name).castTo(getResultType());
  }
  /// Null for each None.
  SmallVector<Value> getTensors(StringRef name);

  int64_t getInt(StringRef name,
                 std::optional<int64_t> fallback = std::nullopt);
  double getNumber(StringRef name,
                   std::optional<double> fallback = std::nullopt);
  Type getScalarType(StringRef name);
  StringRef getString(StringRef name, StringRef fallback) const;
  /// Empty if it is left out.
  graph::Shape getInts(StringRef name);
  /// Ints that may also depend on extents that vary.
  Extent getSize(StringRef name, MaybeExtent fallback = std::nullopt);
  Extents getSizes(StringRef name);
  SmallVector<double> getNumbers(StringRef name);
  /// Distinct axes of a tensor of `rank`, normalized.
  graph::Shape getAxes(StringRef name, int64_t rank);
  /// An axis of a tensor of `rank`, normalized. Zero after a failure.
  int64_t getAxis(StringRef name, int64_t rank,
                  std::optional<int64_t> fallback = std::nullopt);

  size_t countResults() const { return getResults(node).size(); }
  bool isResultUsed(size_t index) const;
  /// The shape that the exporter recorded for the first result, if it is known.
  std::optional<Extents> getResultShape() const;
  /// For a first result whose size depends on the data.
  Count getCount() const;
  /// The type that the exporter recorded for it. Null after an error.
  Type getRecordedType();
  /// The type in which to compute the first result.
  Type getResultType();

  /// For an op that gives a list: keeps the others, and returns the first.
  Value giveAll(ArrayRef<Value> results);

  /// For the results after the first, which the converter returns.
  SmallVector<Value> furtherResults;

private:
  Json find(StringRef name) const;
  Json getResultMetadata() const;
  Expr resolve(Json argument);
  /// The value of a number that is known when compiling, as an i64 or an f64.
  template <typename T>
  std::optional<T> evaluate(Json argument);
  MaybeExtent evaluateSize(Json argument);
  void failToRead(StringRef name, StringRef expected);

  Json node;
  const Scope &scope;
  graph::Builder &builder;
  bool isFailed = false;
};

} // namespace mlir::precast::torch

#endif // PRECAST_COMPILER_IMPORT_TORCH_NODE_H
