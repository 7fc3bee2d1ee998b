#include "test/runtime/QnnGraph.h"

#include "runtime/backends/qnn/Simulator.h"

namespace precast::test {
namespace {

namespace qnn = schema::qnn;
using flatbuffers::FlatBufferBuilder;
using flatbuffers::Offset;

Offset<qnn::Tensor> write(FlatBufferBuilder &builder, const QnnTensor &tensor,
                          uint32_t id) {
  qnn::Encoding encodingKind = qnn::Encoding::NONE;
  Offset<void> encoding;
  if (tensor.axis) {
    encodingKind = qnn::Encoding::AxisScaleOffset;
    encoding = qnn::CreateAxisScaleOffsetDirect(builder, *tensor.axis,
                                                &tensor.scales, &tensor.offsets)
                   .Union();
  } else if (!tensor.scales.empty()) {
    encodingKind = qnn::Encoding::ScaleOffset;
    encoding =
        qnn::CreateScaleOffset(builder, tensor.scales[0], tensor.offsets[0])
            .Union();
  }
  bool isNative = tensor.role == Role::Native;
  Offset<void> memory =
      isNative ? qnn::CreateWorkspaceSlot(builder, tensor.place).Union()
               : qnn::CreateArgument(builder, tensor.place).Union();
  return qnn::CreateTensorDirect(
      builder, ("t" + std::to_string(id)).c_str(), id, tensor.role, tensor.type,
      encodingKind, encoding, &tensor.dimensions,
      isNative ? qnn::Memory::WorkspaceSlot : qnn::Memory::Argument, memory);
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

std::vector<runtime::Tensor> getViews(const std::vector<TestTensor> &tensors) {
  std::vector<runtime::Tensor> views(tensors.size());
  std::transform(tensors.begin(), tensors.end(), views.begin(),
                 [](const TestTensor &tensor) { return tensor.view(); });
  return views;
}

} // namespace

Bytes QnnGraph::serialize() const {
  FlatBufferBuilder builder;
  std::vector<Offset<qnn::Tensor>> tensorTables(tensors.size());
  for (uint32_t id = 0; id < tensors.size(); ++id)
    tensorTables[id] = write(builder, tensors[id], id);
  std::vector<Offset<qnn::Node>> nodeTables(nodes.size());
  for (size_t index = 0; index < nodes.size(); ++index)
    nodeTables[index] = write(builder, nodes[index]);
  std::vector socs = {qnn::CreateSocDirect(builder, "SM8650")};
  qnn::FinishGraphBuffer(
      builder, qnn::CreateGraphDirect(builder, "test", &socs, &tensorTables,
                                      &nodeTables, workspaceBytes));
  return {builder.GetBufferPointer(),
          builder.GetBufferPointer() + builder.GetSize()};
}

runtime::Status simulate(const Bytes &blob,
                         const std::vector<TestTensor> &inputs,
                         const std::vector<TestTensor> &outputs) {
  const runtime::Backend &simulator = runtime::qnn::getSimulator();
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
