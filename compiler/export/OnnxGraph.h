#ifndef PRECAST_COMPILER_EXPORT_ONNXGRAPH_H
#define PRECAST_COMPILER_EXPORT_ONNXGRAPH_H

#include "compiler/import/aimet/EncodingsFile.h"
#include "compiler/import/onnx/proto/Messages.h"
#include "dialects/graph/Constants.h"
#include "dialects/graph/GraphOps.h"
#include "llvm/ADT/StringSet.h"

#include <deque>

namespace mlir::precast {

/// An ONNX graph of floats under construction, with the encodings of its
/// tensors.
///
/// ONNX wants channels first, and the `graph` dialect has them last. So a value
/// is held under a layout, where axis i of the tensor is axis `layout[i]` of
/// the value, and is transposed only when a user needs another.
class OnnxGraph {
public:
  static constexpr int64_t kOpset = 21;
  using Layout = graph::Shape;

  /// A node's attribute.
  struct Setting : onnx::AttributeProto {
    Setting(std::string_view key, int64_t value);
    Setting(std::string_view key, const APFloat &value);
    Setting(std::string_view key, ArrayRef<int64_t> values);
    Setting(std::string_view key, StringLiteral value);
  };

  /// Keeps a name for `addInput` or `addOutput`.
  void reserve(StringRef name) { names.insert(name); }
  void addInput(Value value, StringRef name);
  void addOutput(Value value, StringRef name);

  /// Later nodes and tensors are named after the source of `op`.
  void begin(Operation *op);
  /// Gives the name of the last output.
  StringRef addNode(StringRef type, ArrayRef<StringRef> inputs,
                    ArrayRef<Setting> settings = {}, int outputCount = 1);
  StringRef addInts(ArrayRef<int64_t> values);
  StringRef addScalar(float value, Type elementType);

  /// Whether `value` is a constant, or is dequantized from constants alone.
  /// Those need no `define`.
  static bool isStatic(Value value);
  static Layout getPlainLayout(Value value);
  /// The layout that costs no transpose.
  Layout getLayout(Value value) const;
  StringRef get(Value value, const Layout &layout);
  StringRef get(Value value) { return get(value, getPlainLayout(value)); }
  void define(Value value, StringRef tensor, const Layout &layout);
  /// `value` is `source` under a permutation, and needs no node.
  void defineAsView(Value value, Value source, ArrayRef<int64_t> permutation);
  /// `value` is `source`, rounded to the encoding in its type.
  void defineAsRounded(Value value, Value source);

  const aimet::Encodings &getEncodings() const { return encodings; }
  /// Fails if a constant could not be computed, or the model is too large.
  FailureOr<std::string> serialize(Location loc) const;

private:
  struct Tensor {
    StringRef name;
    Layout layout;
  };

  StringRef makeName(StringRef kind);
  StringRef addInitializer(Value constant);
  StringRef addStatic(Value value, const Layout &layout);
  void copyEncoding(StringRef from, StringRef to);

  onnx::GraphProto proto;
  aimet::Encodings encodings;
  /// The first of each is the one that was computed.
  DenseMap<Value, SmallVector<Tensor, 1>> tensors;
  /// Those that several ops read, and so cannot be rounded for one of them.
  llvm::StringSet<> shared;
  /// These two own what `proto` points to.
  llvm::StringSet<> names;
  std::deque<graph::ConstantData> data;
  llvm::StringMap<int64_t> repeats;
  Operation *current = nullptr;
  bool hasFailed = false;
};

} // namespace mlir::precast

#endif // PRECAST_COMPILER_EXPORT_ONNXGRAPH_H
