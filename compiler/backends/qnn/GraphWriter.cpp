#include "compiler/backends/qnn/GraphWriter.h"

#include "dialects/graph/GraphOps.h"
#include "runtime/backends/qnn/DataTypes.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::precast::qnn {

namespace schema = ::precast::schema::qnn;
using flatbuffers::Offset;

namespace {
/// A value of one of the schema's unions.
template <typename Kind>
using Union = std::pair<Kind, Offset<void>>;

/// No two arguments of one call write to the buffer, since the order of their
/// evaluation, and so the bytes, would depend on the C++ compiler.
class GraphWriter {
public:
  explicit GraphWriter(const Workspace &workspace) : workspace(workspace) {
    // Else -0.0 would be left out, as equal to the default.
    builder.ForceDefaults(true);
  }

  std::vector<uint8_t> write(GraphOp op) {
    uint32_t inputCount = 0;
    for (Value input : op.getArguments())
      addArgument(input, schema::Role::AppWrite, inputCount++);
    for (Value constant : op.getOps<StaticOp>())
      addArgument(constant, schema::Role::Static, inputCount++);
    for (auto [index, output] :
         llvm::enumerate(op.front().getTerminator()->getOperands()))
      addArgument(output, schema::Role::AppRead, index);
    for (Operation &each : op.getOps())
      if (isNode(&each))
        addNode(&each);

    std::vector socs = {
        schema::CreateSocDirect(builder, op.getSoc().str().c_str())};
    schema::FinishGraphBuffer(
        builder,
        schema::CreateGraphDirect(builder, op.getName().str().c_str(), &socs,
                                  &tensors, &nodes, workspace.bytes));
    const uint8_t *bytes = builder.GetBufferPointer();
    return {bytes, bytes + builder.GetSize()};
  }

private:
  Offset<flatbuffers::String> writeString(StringRef text) {
    return builder.CreateSharedString(text.data(), text.size());
  }

  /// As in "conv1.Conv2d": the last source node behind `value`, the op that
  /// defines it, and then a number if that name is taken.
  StringRef takeName(Value value) {
    SmallVector<StringRef> sources = graph::getSourceNames(value.getLoc());
    Operation *op = value.getDefiningOp();
    std::string stem = op ? op->getName().stripDialect().str() : "input";
    if (!sources.empty())
      stem = (sources.back() + "." + stem).str();
    std::string name = stem;
    while (takenNames.contains(name))
      name = (stem + "." + Twine(++repeats[stem])).str();
    return takenNames.insert(name).first->getKey();
  }

  Union<schema::Encoding> writeEncoding(Value value) {
    graph::Encoding encoding = graph::Encoding::get(value);
    if (encoding.scales.empty())
      return {schema::Encoding::NONE, 0};
    std::vector<float> scales(encoding.scales.begin(), encoding.scales.end());
    std::vector<int32_t> offsets;
    for (int32_t zeroPoint : encoding.zeroPoints)
      offsets.push_back(-zeroPoint);
    if (encoding.axis < 0)
      return {
          schema::Encoding::ScaleOffset,
          schema::CreateScaleOffset(builder, scales[0], offsets[0]).Union()};
    return {schema::Encoding::AxisScaleOffset,
            schema::CreateAxisScaleOffsetDirect(builder, encoding.axis, &scales,
                                                &offsets)
                .Union()};
  }

  void addTensor(Value value, schema::Role role, Union<schema::Memory> memory) {
    ArrayRef<int64_t> shape = graph::getShape(value);
    std::vector<uint32_t> extents(shape.begin(), shape.end());
    if (extents.empty())
      extents = {1};
    schema::DataType type = *runtime::qnn::findDataType(
        *graph::getRuntimeType(graph::getElementType(value)),
        graph::isQuantized(value));
    auto name = writeString(takeName(value));
    auto [encodingKind, encoding] = writeEncoding(value);
    auto dimensions = builder.CreateVector(extents);

    uint32_t id = tensors.size();
    written[value] = {id, name};
    tensors.push_back(schema::CreateTensor(builder, name, id, role, type,
                                           encodingKind, encoding, dimensions,
                                           memory.first, memory.second));
  }

  void addArgument(Value value, schema::Role role, uint32_t index) {
    addTensor(value, role,
              {schema::Memory::Argument,
               schema::CreateArgument(builder, index).Union()});
  }

  template <typename Table>
  static Union<schema::Value> asValue(Offset<Table> table) {
    return {schema::ValueTraits<Table>::enum_value, table.Union()};
  }

  /// The verifiers keep every integer within 32 bits.
  template <typename Range>
  Union<schema::Value> writeIntegers(ArrayRef<int64_t> shape, Range range) {
    std::vector<uint32_t> dimensions(shape.begin(), shape.end());
    std::vector<int32_t> values(range.begin(), range.end());
    return asValue(schema::CreateIntegersDirect(builder, &dimensions, &values));
  }

  Union<schema::Value> writeValue(Attribute attribute) {
    return TypeSwitch<Attribute, Union<schema::Value>>(attribute)
        .Case([&](BoolAttr flag) {
          return asValue(schema::CreateFlag(builder, flag.getValue()));
        })
        .Case([&](IntegerAttr integer) {
          return asValue(schema::CreateInteger(builder, integer.getInt()));
        })
        .Case([&](FloatAttr real) {
          return asValue(
              schema::CreateReal(builder, real.getValue().convertToFloat()));
        })
        .Case<NeuronAttr, PadSchemeAttr, RoundingModeAttr>([&](auto choice) {
          return asValue(schema::CreateChoice(
              builder, writeString(stringifyEnum(choice.getValue()))));
        })
        .Case([&](DenseI64ArrayAttr list) {
          return writeIntegers(list.size(), list.asArrayRef());
        })
        .Case([&](DenseIntElementsAttr matrix) {
          return writeIntegers(matrix.getType().getShape(),
                               matrix.getValues<int64_t>());
        })
        .DefaultUnreachable("no op has such a parameter");
  }

  auto writeParameters(Operation *op) {
    std::vector<Offset<schema::Parameter>> parameters;
    for (StringAttr name : op->getName().getAttributeNames()) {
      auto [kind, value] = writeValue(*op->getInherentAttr(name));
      // A name that ODS cannot take has an underscore after it.
      parameters.push_back(schema::CreateParameter(
          builder, writeString(name.getValue().rtrim('_')), kind, value));
    }
    return builder.CreateVector(parameters);
  }

  auto writeIds(ValueRange values) {
    std::vector<uint32_t> ids;
    for (Value value : values)
      ids.push_back(written.at(value).id);
    return builder.CreateVector(ids);
  }

  /// A node has the name of its first output.
  void addNode(Operation *op) {
    for (Value result : op->getResults())
      if (!written.contains(result))
        addTensor(
            result, schema::Role::Native,
            {schema::Memory::WorkspaceSlot,
             schema::CreateWorkspaceSlot(builder, workspace.offsets.at(result))
                 .Union()});
    auto package = writeString(kOpPackage);
    auto type = writeString(op->getName().stripDialect());
    auto inputs = writeIds(op->getOperands());
    auto outputs = writeIds(op->getResults());
    auto parameters = writeParameters(op);
    nodes.push_back(
        schema::CreateNode(builder, written.at(op->getResult(0)).name, package,
                           type, inputs, outputs, parameters));
  }

  struct WrittenTensor {
    uint32_t id;
    Offset<flatbuffers::String> name;
  };

  const Workspace &workspace;
  flatbuffers::FlatBufferBuilder builder;
  std::vector<Offset<schema::Tensor>> tensors;
  std::vector<Offset<schema::Node>> nodes;
  DenseMap<Value, WrittenTensor> written;
  llvm::StringSet<> takenNames;
  /// The last number that was put after each name.
  llvm::StringMap<unsigned> repeats;
};
} // namespace

std::vector<uint8_t> writeGraph(GraphOp op, const Workspace &workspace) {
  return GraphWriter(workspace).write(op);
}

} // namespace mlir::precast::qnn
