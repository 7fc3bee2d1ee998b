// The parts of ONNX's messages that bear on inference. Strings and tensor data
// point into the file's bytes. Nothing here has been validated.

#ifndef PRECAST_COMPILER_IMPORT_ONNX_PROTO_MESSAGES_H
#define PRECAST_COMPILER_IMPORT_ONNX_PROTO_MESSAGES_H

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

namespace mlir::precast::onnx {

struct StringPairProto {
  std::string_view key;
  std::string_view value;
};

struct TensorProto {
  std::string_view name;
  int32_t dataType = 0;
  std::vector<int64_t> dims;

  std::optional<std::string_view> rawData;
  /// Runs of little-endian values. A packed field is a single run.
  std::vector<std::string_view> floatData;
  std::vector<std::string_view> doubleData;
  /// `int32_data`, `int64_data` or `uint64_data`.
  std::vector<int64_t> integerData;
  bool isExternal = false;
  std::vector<StringPairProto> externalData;
};

/// Zeros, but for `values`, whose name is the tensor's.
struct SparseTensorProto {
  TensorProto values;
  /// For each value, a row-major offset or a row of coordinates.
  TensorProto indices;
  std::vector<int64_t> dims;
};

/// The values are those of the file, which may have others.
enum class AttributeKind : int32_t {
  Undefined = 0,
  Float = 1,
  Int = 2,
  String = 3,
  Tensor = 4,
  Graph = 5,
  Floats = 6,
  Ints = 7,
  Strings = 8,
  SparseTensor = 11,
  Type = 13,
};

struct GraphProto;

struct AttributeProto {
  std::string_view name;
  AttributeKind kind = AttributeKind::Undefined;
  float floatValue = 0;
  int64_t intValue = 0;
  std::string_view string;
  TensorProto tensor;
  std::vector<float> floats;
  std::vector<int64_t> ints;
  std::vector<std::string_view> strings;
  /// Not null if the kind is `Graph`.
  std::shared_ptr<const GraphProto> graph;
  /// Not null if the kind is `SparseTensor`.
  std::shared_ptr<SparseTensorProto> sparseTensor;
  /// In a function: the attribute of the call that gives this one its value.
  std::string_view reference;
};

struct NodeProto {
  std::string_view name;
  std::string_view opType;
  /// Empty for the default domain, however the file spells it.
  std::string_view domain;
  /// Chooses among functions of one name.
  std::string_view overload;
  /// An empty name stands for an optional input or output that is left out.
  std::vector<std::string_view> inputs;
  std::vector<std::string_view> outputs;
  std::vector<AttributeProto> attributes;
};

struct DimensionProto {
  /// Negative if unknown, which is also how some exporters write that.
  int64_t extent = -1;
  std::string_view symbol;
};

struct ValueInfoProto {
  std::string_view name;
  /// Set for a sequence, map, optional or sparse tensor.
  bool hasNonTensorType = false;
  /// Zero if not declared.
  int32_t dataType = 0;
  std::optional<std::vector<DimensionProto>> shape;
};

struct GraphProto {
  std::vector<NodeProto> nodes;
  std::vector<TensorProto> initializers;
  std::vector<SparseTensorProto> sparseInitializers;
  std::vector<ValueInfoProto> inputs;
  std::vector<ValueInfoProto> outputs;
};

struct OpsetProto {
  /// Empty for the default domain.
  std::string_view domain;
  int64_t version = 0;
};

struct FunctionProto {
  std::string_view name;
  std::string_view domain;
  std::string_view overload;
  /// Its inputs and outputs have only names.
  GraphProto body;
  /// The attributes with no default, and those with one.
  std::vector<std::string_view> attributes;
  std::vector<AttributeProto> defaults;
  std::vector<OpsetProto> opsets;
};

struct ModelProto {
  std::optional<GraphProto> graph;
  std::vector<FunctionProto> functions;
  std::vector<OpsetProto> opsets;
};

} // namespace mlir::precast::onnx

#endif // PRECAST_COMPILER_IMPORT_ONNX_PROTO_MESSAGES_H
