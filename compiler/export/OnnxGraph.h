#ifndef PRECAST_COMPILER_EXPORT_ONNXGRAPH_H
#define PRECAST_COMPILER_EXPORT_ONNXGRAPH_H

#include "compiler/import/onnx/proto/Messages.h"
#include "dialects/graph/Builder.h"
#include "dialects/graph/Constants.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "llvm/ADT/StringSet.h"

#include <deque>

namespace mlir::precast {

/// An ONNX graph under construction. A subclass says how it shows encodings.
///
/// ONNX wants channels first, and the `graph` dialect has them last. So a value
/// is held under a layout, where axis i of the tensor is axis `layout[i]` of
/// the value, and is transposed only when a user needs another.
class OnnxGraph {
public:
  using Layout = graph::Shape;

  /// A node's attribute.
  struct Setting : onnx::AttributeProto {
    Setting(std::string_view key, int64_t value);
    Setting(std::string_view key, const APFloat &value);
    Setting(std::string_view key, ArrayRef<int64_t> values);
    Setting(std::string_view key, StringLiteral value);
  };

  virtual ~OnnxGraph() = default;

  /// Keeps a name for `addInput` or `addOutput`.
  void reserve(StringRef name) { names.insert(name); }
  void addInput(Value value, StringRef name);
  void addOutput(Value value, StringRef name);

  /// Later nodes and tensors are named after the source of `op`.
  void begin(Operation *op) { current = op; }
  /// Gives the name of the last output.
  StringRef addNode(StringRef type, ArrayRef<StringRef> inputs,
                    ArrayRef<Setting> settings = {}, int outputCount = 1);
  StringRef addInts(ArrayRef<int64_t> values);
  StringRef addScalar(float value, Type elementType);
  /// Raises the model's opset for a newer op, unless its readers are too old.
  virtual bool tryOpset(int64_t version) { return version <= opset; }

  /// Whether `value` is a constant, or is dequantized from constants alone.
  static bool isStatic(Value value);
  static Layout getPlainLayout(Value value);
  /// The layout that costs no transpose.
  Layout getLayout(Value value) const;
  StringRef get(Value value, const Layout &layout);
  StringRef get(Value value) { return get(value, getPlainLayout(value)); }
  virtual void define(Value value, StringRef tensor, const Layout &layout);
  /// `value` is `source` under a permutation, and needs no node.
  void defineAsView(Value value, Value source, ArrayRef<int64_t> permutation);
  /// For an op that is not static, and has a quantized operand or result.
  virtual LogicalResult addQuantized(Operation *op) = 0;

  /// Fails if a constant could not be computed, or the model is too large.
  FailureOr<std::string> serialize(Location loc) const;

protected:
  /// Whether `value` has no `define`, and is made for each layout that is used.
  virtual bool isMadeOnDemand(Value value) const { return isStatic(value); }
  /// By default, a static value as floats if it is dequantized.
  virtual StringRef addOnDemand(Value value, const Layout &layout);
  /// `tensor` holds `value`.
  virtual StringRef addTranspose(Value value, StringRef tensor,
                                 ArrayRef<int64_t> permutation);
  /// Makes the output `name` of `value`.
  virtual void addAlias(Value value, StringRef name);

  /// Fails unless a node makes `tensor`, and it is not yet an output.
  bool rename(StringRef tensor, StringRef name);
  StringRef addInitializer(function_ref<Value(graph::Builder &)> build);

  int64_t opset = 21;

private:
  struct Tensor {
    StringRef name;
    Layout layout;
  };

  StringRef makeName(StringRef kind);

  onnx::GraphProto proto;
  /// The first of each is the one that was computed.
  DenseMap<Value, SmallVector<Tensor, 1>> tensors;
  /// These two own what `proto` points to.
  llvm::StringSet<> names;
  std::deque<graph::ConstantData> data;
  llvm::StringMap<int64_t> repeats;
  Operation *current = nullptr;
  bool hasFailed = false;
};

/// The one function of `module`, or null after reporting that there are several
/// or that its extents vary.
func::FuncOp findMethodToExport(ModuleOp module);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_EXPORT_ONNXGRAPH_H
