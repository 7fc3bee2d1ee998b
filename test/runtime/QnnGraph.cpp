#include "test/runtime/QnnGraph.h"

#include "runtime/backends/qnn/DataTypes.h"
#include "runtime/backends/qnn/QnnBackend.h"

namespace precast::test {
namespace {

namespace qnn = schema::qnn;
using flatbuffers::FlatBufferBuilder;
using flatbuffers::Offset;

template <typename Table>
std::pair<qnn::Encoding, Offset<void>> tag(Offset<Table> table) {
  return {qnn::Encoding(qnn::EncodingTraits<Table>::enum_value), table.Union()};
}

std::pair<qnn::Encoding, Offset<void>> writeEncoding(FlatBufferBuilder &builder,
                                                     const QnnTensor &tensor) {
  const auto *scales = &tensor.scales;
  const auto *offsets = &tensor.offsets;
  if (!tensor.multipliers.empty())
    return tag(qnn::CreateBlockwiseExpansionDirect(
        builder, tensor.bits, *tensor.axis,
        tensor.multipliers.size() / scales->size(), scales,
        &tensor.multipliers));
  if (!tensor.block.empty())
    return tag(qnn::CreateBlockDirect(builder, &tensor.block, scales, offsets));
  if (tensor.axis && tensor.bits != 0)
    return tag(qnn::CreateBwAxisScaleOffsetDirect(
        builder, tensor.bits, *tensor.axis, scales, offsets));
  if (tensor.axis)
    return tag(qnn::CreateAxisScaleOffsetDirect(builder, *tensor.axis, scales,
                                                offsets));
  if (scales->empty())
    return {};
  if (tensor.bits != 0)
    return tag(qnn::CreateBwScaleOffset(builder, tensor.bits, scales->front(),
                                        offsets->front()));
  return tag(
      qnn::CreateScaleOffset(builder, scales->front(), offsets->front()));
}

std::pair<qnn::Memory, Offset<void>> writeMemory(FlatBufferBuilder &builder,
                                                 const QnnTensor &tensor) {
  if (tensor.owned)
    return {qnn::Memory::Owned,
            qnn::CreateOwnedDirect(builder, &*tensor.owned).Union()};
  if (tensor.role == Role::Native)
    return {qnn::Memory::WorkspaceSlot,
            qnn::CreateWorkspaceSlot(builder, tensor.place).Union()};
  return {qnn::Memory::Argument,
          qnn::CreateArgument(builder, tensor.place).Union()};
}

Offset<qnn::Tensor> write(FlatBufferBuilder &builder, const QnnTensor &tensor,
                          uint32_t id) {
  auto [encodingKind, encoding] = writeEncoding(builder, tensor);
  auto [memoryKind, memory] = writeMemory(builder, tensor);
  std::string name =
      tensor.name.empty() ? "t" + std::to_string(id) : tensor.name;
  return qnn::CreateTensorDirect(
      builder, name.c_str(), id, tensor.role, tensor.type, encodingKind,
      encoding, &tensor.dimensions, memoryKind, memory,
      tensor.dynamic.empty() ? nullptr : &tensor.dynamic);
}

Offset<qnn::Soc> write(FlatBufferBuilder &builder, const QnnSoc &soc) {
  std::vector<Offset<qnn::RankLimit>> limits;
  limits.reserve(soc.rankLimits.size());
  for (const auto &[op, rank] : soc.rankLimits)
    limits.push_back(qnn::CreateRankLimitDirect(builder, op.c_str(), rank));
  return qnn::CreateSocDirect(builder, soc.name.c_str(), soc.model,
                              soc.architecture, soc.vtcmMb, soc.hasFloat16,
                              soc.has16BitWeights, soc.hasBlockwiseExpansion,
                              soc.maxRank, &limits);
}

Offset<qnn::Parameter> write(FlatBufferBuilder &builder, const char *name,
                             const QnnValue &value) {
  auto finish = [&](qnn::Value kind, auto table) {
    return qnn::CreateParameterDirect(builder, name, kind, table.Union());
  };
  if (const auto *flag = std::get_if<bool>(&value))
    return finish(qnn::Value::Flag, qnn::CreateFlag(builder, *flag));
  if (const auto *integer = std::get_if<int32_t>(&value))
    return finish(qnn::Value::Integer, qnn::CreateInteger(builder, *integer));
  if (const auto *real = std::get_if<float>(&value))
    return finish(qnn::Value::Real, qnn::CreateReal(builder, *real));
  if (const auto *choice = std::get_if<std::string>(&value))
    return finish(qnn::Value::Choice,
                  qnn::CreateChoiceDirect(builder, choice->c_str()));
  const auto &list = std::get<QnnList>(value);
  std::vector<uint32_t> dimensions = {static_cast<uint32_t>(list.size())};
  return finish(qnn::Value::Integers,
                qnn::CreateIntegersDirect(builder, &dimensions, &list));
}

Offset<qnn::Node> write(FlatBufferBuilder &builder, const QnnNode &node) {
  std::vector<Offset<qnn::Parameter>> parameters;
  parameters.reserve(node.parameters.size());
  for (const auto &[name, value] : node.parameters)
    parameters.push_back(write(builder, name.c_str(), value));
  return qnn::CreateNodeDirect(builder, node.type.c_str(), node.package.c_str(),
                               node.type.c_str(), &node.inputs, &node.outputs,
                               &parameters);
}

} // namespace

QnnTensor describe(const TestTensor &tensor, Role role, uint32_t place) {
  QnnTensor described = {
      role,
      *runtime::qnn::findDataType(tensor.type, !tensor.scales.empty()),
      {tensor.shape.begin(), tensor.shape.end()},
      place,
      tensor.scales};
  for (int32_t zeroPoint : tensor.zeroPoints)
    described.offsets.push_back(-zeroPoint);
  if (tensor.axis >= 0)
    described.axis = tensor.axis;
  return described;
}

std::vector<runtime::Tensor> getViews(const std::vector<TestTensor> &tensors) {
  std::vector<runtime::Tensor> views(tensors.size());
  std::transform(tensors.begin(), tensors.end(), views.begin(),
                 [](const TestTensor &tensor) { return tensor.view(); });
  return views;
}

Bytes QnnGraph::serialize() const {
  FlatBufferBuilder builder;
  std::vector<Offset<qnn::Tensor>> tensorTables(tensors.size());
  for (uint32_t id = 0; id < tensors.size(); ++id)
    tensorTables[id] = write(builder, tensors[id], id);
  std::vector<Offset<qnn::Node>> nodeTables(nodes.size());
  for (size_t index = 0; index < nodes.size(); ++index)
    nodeTables[index] = write(builder, nodes[index]);
  std::vector<Offset<qnn::Soc>> socTables(socs.size());
  for (size_t index = 0; index < socs.size(); ++index)
    socTables[index] = write(builder, socs[index]);
  qnn::FinishGraphBuffer(builder,
                         qnn::CreateGraphDirect(builder, "test", &socTables,
                                                &tensorTables, &nodeTables,
                                                workspaceBytes));
  return {builder.GetBufferPointer(),
          builder.GetBufferPointer() + builder.GetSize()};
}

runtime::Status simulate(const Bytes &blob,
                         const std::vector<TestTensor> &inputs,
                         const std::vector<TestTensor> &outputs,
                         runtime::qnn::Options options) {
  options.driver = runtime::qnn::Driver::Simulator;
  runtime::qnn::QnnBackend simulator(options);
  PRECAST_RETURN_IF_ERROR(simulator.checkAvailable(blob));
  // Exactly what it asks for, so that a sanitizer sees any overrun.
  Bytes instance(simulator.getNeeds(blob).instanceBytes);
  PRECAST_RETURN_IF_ERROR(simulator.init({blob, {}}, instance.data()));
  std::vector<runtime::Tensor> inputViews = getViews(inputs);
  std::vector<runtime::Tensor> outputViews = getViews(outputs);
  runtime::DelegateCall call;
  call.inputs = inputViews;
  call.outputs = outputViews;
  runtime::Status status = simulator.execute(instance.data(), call);
  simulator.destroy(instance.data());
  return status;
}

} // namespace precast::test
