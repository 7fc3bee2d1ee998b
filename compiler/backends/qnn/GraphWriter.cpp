#include "compiler/backends/qnn/GraphWriter.h"

#include "compiler/backends/qnn/EncodingWriter.h"
#include "dialects/graph/Constants.h"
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

  FailureOr<std::vector<uint8_t>> write(GraphOp op, const Fleet &fleet) {
    for (auto [index, input] : llvm::enumerate(op.getDispatchInputs()))
      addArgument(input, index);
    for (StaticOp constant : op.getOps<StaticOp>())
      if (constant.getValue() && failed(addOwned(constant)))
        return failure();
    for (auto [index, output] :
         llvm::enumerate(op.front().getTerminator()->getOperands())) {
      addArgument(output, index);
      if (Value old = op.getUpdatedArgument(index))
        written[old] = written.lookup(output);
    }
    for (Operation &each : op.getOps())
      if (isNode(&each))
        addNode(&each);

    std::vector<Offset<schema::Soc>> socs;
    socs.reserve(fleet.socs.size());
    for (const Soc &soc : fleet.socs)
      socs.push_back(writeSoc(soc));
    schema::FinishGraphBuffer(
        builder,
        schema::CreateGraphDirect(builder, op.getName().str().c_str(), &socs,
                                  &tensors, &nodes, workspace.bytes));
    const uint8_t *bytes = builder.GetBufferPointer();
    return std::vector(bytes, bytes + builder.GetSize());
  }

private:
  Offset<flatbuffers::String> writeString(StringRef text) {
    return builder.CreateSharedString(text.data(), text.size());
  }

  Offset<schema::Soc> writeSoc(const Soc &soc) {
    std::vector<Offset<schema::RankLimit>> limits;
    limits.reserve(soc.rankLimits.size());
    for (const auto &[op, rank] : soc.rankLimits)
      limits.push_back(schema::CreateRankLimit(builder, writeString(op), rank));
    return schema::CreateSocDirect(
        builder, soc.name.c_str(), soc.model, soc.architecture, soc.vtcmMb,
        soc.hasFloat16, soc.has16BitWeights, soc.hasBlockwiseExpansion,
        soc.maxRank, &limits);
  }

  /// Its given name, or one like "conv1.Conv2d": the last source node behind
  /// `value`, and the op that defines it. A number follows if that is taken.
  StringRef takeName(Value value) {
    SmallVector<StringRef> sources = graph::getSourceNames(value.getLoc());
    Operation *op = value.getDefiningOp();
    std::string stem = op ? op->getName().stripDialect().str() : "input";
    if (StringAttr given = getGivenName(value))
      stem = given.str();
    else if (!sources.empty())
      stem = (sources.back() + "." + stem).str();
    std::string name = stem;
    while (takenNames.contains(name))
      name = (stem + "." + Twine(++repeats[stem])).str();
    return takenNames.insert(name).first->getKey();
  }

  void addTensor(Value value, Union<schema::Memory> memory) {
    // In the order of Role.
    static constexpr schema::Role kRoles[] = {
        schema::Role::AppWrite, schema::Role::AppRead,
        schema::Role::AppReadWrite, schema::Role::Native, schema::Role::Static};
    ArrayRef<int64_t> shape = graph::getShape(value);
    std::vector<uint32_t> extents(shape.begin(), shape.end());
    if (extents.empty())
      extents = {1};
    Type element = graph::getElementType(value);
    schema::DataType type = *runtime::qnn::findDataType(
        *graph::getRuntimeType(element), isFixedPoint(value));
    auto name = writeString(takeName(value));
    auto [encodingKind, encoding] = writeEncoding(builder, value);
    auto dimensions = builder.CreateVector(extents);
    Offset<flatbuffers::Vector<uint8_t>> dynamic;
    if (ArrayRef<bool> flags = getDynamicFlags(value);
        llvm::is_contained(flags, true))
      dynamic = builder.CreateVector(
          std::vector<uint8_t>(flags.begin(), flags.end()));

    uint32_t id = tensors.size();
    written[value] = {id, name};
    tensors.push_back(schema::CreateTensor(
        builder, name, id, kRoles[llvm::to_underlying(getRole(value))], type,
        encodingKind, encoding, dimensions, memory.first, memory.second,
        dynamic));
  }

  void addArgument(Value value, uint32_t index) {
    addTensor(value, {schema::Memory::Argument,
                      schema::CreateArgument(builder, index).Union()});
  }

  LogicalResult addOwned(StaticOp constant) {
    FailureOr<graph::ConstantData> data =
        graph::evaluate(*constant.getValue(), constant.getLoc());
    if (failed(data))
      return failure();
    std::vector<uint8_t> bytes = data->getValues<uint8_t>();
    addTensor(constant, {schema::Memory::Owned,
                         schema::CreateOwnedDirect(builder, &bytes).Union()});
    return success();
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
        .Case<DepthModeAttr, NeuronAttr, PadSchemeAttr, ReductionAttr,
              RoundingModeAttr>([&](auto choice) {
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
      Attribute parameter = op->getInherentAttr(name).value_or(nullptr);
      if (!parameter)
        continue;
      auto [kind, value] = writeValue(parameter);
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
        addTensor(result, {schema::Memory::WorkspaceSlot,
                           schema::CreateWorkspaceSlot(
                               builder, workspace.offsets.at(result))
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

FailureOr<std::vector<uint8_t>> writeGraph(GraphOp op, const Fleet &fleet,
                                           const Workspace &workspace) {
  return GraphWriter(workspace).write(op, fleet);
}

} // namespace mlir::precast::qnn
