#ifndef PRECAST_COMPILER_IMPORT_ONNX_NODE_H
#define PRECAST_COMPILER_IMPORT_ONNX_NODE_H

#include "compiler/import/decompose/Axes.h"
#include "compiler/import/onnx/TensorLoader.h"
#include "dialects/graph/Constants.h"

namespace mlir::precast::onnx {

/// The node's name or, if it has none, that of its first output.
StringRef getNodeName(const NodeProto &node);

/// Converts a subgraph in place, from its arguments to its results.
using GraphInliner = function_ref<FailureOr<SmallVector<Value>>(
    const GraphProto &, ArrayRef<Value>)>;

/// A node as its converter sees it. It has been checked against the converter's
/// row: required inputs and attributes are there, and each attribute is of its
/// kind.
class Node {
public:
  Node(const NodeProto &proto, ArrayRef<Value> inputs, graph::Builder &builder,
       const ImportOptions &options, TensorLoader &tensors,
       GraphInliner inliner)
      : proto(proto), sourceInputs(inputs), inputs(inputs), builder(builder),
        options(options), tensors(tensors), inliner(inliner) {}

  graph::Builder &getBuilder() const { return builder; }
  const ImportOptions &getOptions() const { return options; }
  Location getLoc() const { return builder.getLoc(); }
  InFlightDiagnostic emitError() const { return mlir::emitError(getLoc()); }

  /// Casts the f16 and bf16 inputs to f32. If the first input of floats was one
  /// of those, `addResult` then rounds f32 results back to its type.
  LogicalResult widenShortFloats();
  /// The element type that an input, which must be there, has in the model.
  Type getSourceType(size_t index) const {
    return graph::getElementType(sourceInputs[index]);
  }

  ArrayRef<Value> getInputs() const { return inputs; }
  /// Null if the input is left out.
  Value getInput(size_t index) const {
    return index < inputs.size() ? inputs[index] : nullptr;
  }
  /// The values of an input that must be a constant list of integers. Empty if
  /// it is left out. `role` names it in an error.
  FailureOr<graph::Shape> getConstantInts(size_t index, StringRef role) const;
  /// The same, for one that must have one element.
  FailureOr<int64_t> getConstantInt(size_t index, StringRef role) const;
  /// The same, where they may also be computed from extents that vary.
  FailureOr<Extents> getSizes(size_t index, StringRef role) const;
  /// The same for constant numbers of any type.
  FailureOr<SmallVector<double>> getConstantReals(size_t index,
                                                  StringRef role) const;
  /// Nothing unless the input is one constant value that a float holds exactly.
  std::optional<float> matchConstantFloat(size_t index) const;
  /// For a list that later opsets moved from an attribute to an input.
  FailureOr<graph::Shape> getIntsOrInput(StringRef name, size_t index) const;
  FailureOr<Extents> getSizesOrInput(StringRef name, size_t index) const;
  /// For a converter that reads shapes as constants.
  LogicalResult expectStaticInputs() const;

  ArrayRef<AttributeProto> getAttributes() const { return proto.attributes; }
  bool has(StringRef name) const { return find(name); }
  int64_t getInt(StringRef name, int64_t fallback = 0) const;
  float getFloat(StringRef name, float fallback = 0) const;
  StringRef getString(StringRef name, StringRef fallback) const;
  graph::Shape getInts(StringRef name, ArrayRef<int64_t> fallback = {}) const;
  ArrayRef<float> getFloats(StringRef name) const;
  ArrayRef<std::string_view> getStrings(StringRef name) const;
  /// What a string attribute stands for. The first choice is the default.
  template <typename T>
  FailureOr<T> getChoice(StringRef name,
                         ArrayRef<std::pair<StringRef, T>> choices) const {
    FailureOr<size_t> index =
        findChoice(name, llvm::to_vector(llvm::make_first_range(choices)));
    if (failed(index))
      return failure();
    return T(choices[*index].second);
  }
  /// For these two, the attribute must be there. Null after an error.
  TypedAttr loadTensor(StringRef name) const;
  Value loadSparseTensor(StringRef name) const;
  /// Converts the subgraph in an attribute, which must be there.
  FailureOr<SmallVector<Value>> inlineGraph(StringRef name,
                                            ArrayRef<Value> arguments) const {
    return inliner(*find(name)->graph, arguments);
  }

  /// A node with this one's attributes, over other inputs.
  Node withInputs(ArrayRef<Value> others) const {
    return {proto, others, builder, options, tensors, inliner};
  }

  /// Optional outputs that are left out have empty names.
  ArrayRef<std::string_view> getOutputNames() const { return proto.outputs; }
  ArrayRef<Value> getResults() const { return results; }
  /// Gives the next output its value. Fails if that is null.
  LogicalResult addResult(Value value);
  /// The same for an output whose type does not follow from the first input's.
  LogicalResult addResultAs(Value value, Type elementType);
  /// Passes over outputs that are not supported, which nothing may then use.
  void skipResults(size_t count) { results.append(count, nullptr); }

private:
  const AttributeProto *find(StringRef name) const;
  FailureOr<size_t> findChoice(StringRef name,
                               ArrayRef<StringRef> choices) const;
  FailureOr<graph::ConstantData> evaluateInput(size_t index, StringRef role,
                                               Type elementType) const;

  const NodeProto &proto;
  ArrayRef<Value> sourceInputs;
  SmallVector<Value, 4> inputs;
  /// What f32 results are rounded to, if anything.
  Type shortFloatType;
  graph::Builder &builder;
  const ImportOptions &options;
  TensorLoader &tensors;
  GraphInliner inliner;
  SmallVector<Value, 1> results;
};

} // namespace mlir::precast::onnx

#endif // PRECAST_COMPILER_IMPORT_ONNX_NODE_H
