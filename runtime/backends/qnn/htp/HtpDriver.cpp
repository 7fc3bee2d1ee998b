#include "runtime/backends/qnn/htp/HtpDriver.h"

#include "runtime/backends/qnn/Arguments.h"
#include "runtime/backends/qnn/Socs.h"
#include "runtime/backends/qnn/TensorDescription.h"
#include "runtime/backends/qnn/htp/Contexts.h"
#include "runtime/backends/qnn/htp/OnnxRuntime.h"
#include "runtime/core/Sizes.h"

#include <algorithm>

namespace precast::runtime::qnn {

namespace {

using schema::qnn::Graph;

/// Indexed by ElementType.
constexpr ONNXTensorElementDataType kOnnxTypes[] = {
    ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT,
    ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT16,
    ONNX_TENSOR_ELEMENT_DATA_TYPE_BFLOAT16,
    ONNX_TENSOR_ELEMENT_DATA_TYPE_DOUBLE,
    ONNX_TENSOR_ELEMENT_DATA_TYPE_BOOL,
    ONNX_TENSOR_ELEMENT_DATA_TYPE_INT8,
    ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT8,
    ONNX_TENSOR_ELEMENT_DATA_TYPE_INT16,
    ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT16,
    ONNX_TENSOR_ELEMENT_DATA_TYPE_INT32,
    ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT32,
    ONNX_TENSOR_ELEMENT_DATA_TYPE_INT64,
    ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT64,
    ONNX_TENSOR_ELEMENT_DATA_TYPE_INT4,
    ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT4};
static_assert(std::size(kOnnxTypes) == kElementTypeCount);

/// An input or an output of the context.
struct Port {
  const schema::qnn::Tensor *declared;
  Tensor described;
  std::string name;
  /// The context's own, in which a scalar may have no axis.
  std::vector<int64_t> shape;
  /// Wraps `described.data`, the buffer of the last call.
  OrtPointer<OrtValue> value;
};

/// The inputs or the outputs, with the arrays that a run takes.
struct Side {
  std::vector<Port> ports;
  std::vector<const char *> names;
  std::vector<OrtValue *> values;
};

/// In the order of their arguments.
std::vector<const schema::qnn::Tensor *> listTensors(const Graph &graph,
                                                     Role role) {
  std::vector<const schema::qnn::Tensor *> tensors;
  for (const schema::qnn::Tensor *tensor : *graph.tensors())
    if (tensor->role() == role)
      tensors.push_back(tensor);
  std::sort(tensors.begin(), tensors.end(), [](auto *lhs, auto *rhs) {
    return lhs->memory_as_Argument()->index() <
           rhs->memory_as_Argument()->index();
  });
  return tensors;
}

class HtpGraph final : public LoadedGraph {
public:
  HtpGraph(const OnnxRuntime &ort, const Graph &graph, OrtSession *session)
      : ort(ort), api(*ort.api), graph(graph), arguments(countArguments(graph)),
        session(session, api.ReleaseSession),
        memory(nullptr, api.ReleaseMemoryInfo) {}

  /// Pairs the context's inputs and outputs with the graph's.
  Status connect();
  Status execute(const DelegateCall &call) override;

private:
  Status connect(Role role, Side &side);
  Status readName(bool isInput, size_t index, Port &port);
  Status readShape(bool isInput, size_t index, Port &port);
  Status bind(const DelegateCall &call, Side &side);

  const OnnxRuntime &ort;
  const OrtApi &api;
  const Graph &graph;
  ArgumentCounts arguments;
  OrtPointer<OrtSession> session;
  OrtPointer<OrtMemoryInfo> memory;
  Side inputs;
  Side outputs;
};

Status HtpGraph::connect() {
  if (!listTensors(graph, Role::AppReadWrite).empty())
    return Status(StatusCode::Unsupported,
                  "the htp driver has no tensor that is both read and written");
  OrtMemoryInfo *made = nullptr;
  PRECAST_RETURN_IF_ERROR(ort.check(
      api.CreateCpuMemoryInfo(OrtDeviceAllocator, OrtMemTypeDefault, &made)));
  memory.reset(made);
  PRECAST_RETURN_IF_ERROR(connect(Role::AppWrite, inputs));
  return connect(Role::AppRead, outputs);
}

Status HtpGraph::connect(Role role, Side &side) {
  bool isInput = role == Role::AppWrite;
  std::vector<const schema::qnn::Tensor *> tensors = listTensors(graph, role);
  size_t count = 0;
  PRECAST_RETURN_IF_ERROR(
      ort.check((isInput ? api.SessionGetInputCount
                         : api.SessionGetOutputCount)(session.get(), &count)));
  if (count != tensors.size())
    return Status(StatusCode::InvalidFile,
                  "the qnn graph has {} {}, but its context has {}",
                  tensors.size(), isInput ? "inputs" : "outputs", count);
  for (size_t index = 0; index < count; ++index) {
    Port port = {tensors[index],
                 TensorDescription::read(*tensors[index]).getLayout(),
                 {},
                 {},
                 {nullptr, api.ReleaseValue}};
    PRECAST_RETURN_IF_ERROR(readName(isInput, index, port));
    PRECAST_RETURN_IF_ERROR(readShape(isInput, index, port));
    side.ports.push_back(std::move(port));
  }
  for (const Port &port : side.ports)
    side.names.push_back(port.name.c_str());
  side.values.resize(count);
  return {};
}

Status HtpGraph::readName(bool isInput, size_t index, Port &port) {
  OrtAllocator *allocator = nullptr;
  char *name = nullptr;
  PRECAST_RETURN_IF_ERROR(
      ort.check(api.GetAllocatorWithDefaultOptions(&allocator)));
  PRECAST_RETURN_IF_ERROR(
      ort.check((isInput ? api.SessionGetInputName : api.SessionGetOutputName)(
          session.get(), index, allocator, &name)));
  port.name = name;
  return ort.check(api.AllocatorFree(allocator, name));
}

Status HtpGraph::readShape(bool isInput, size_t index, Port &port) {
  OrtTypeInfo *info = nullptr;
  PRECAST_RETURN_IF_ERROR(ort.check(
      (isInput ? api.SessionGetInputTypeInfo
               : api.SessionGetOutputTypeInfo)(session.get(), index, &info)));
  OrtPointer<OrtTypeInfo> owned(info, api.ReleaseTypeInfo);
  const OrtTensorTypeAndShapeInfo *tensor = nullptr;
  PRECAST_RETURN_IF_ERROR(
      ort.check(api.CastTypeInfoToTensorInfo(info, &tensor)));

  ONNXTensorElementDataType type = ONNX_TENSOR_ELEMENT_DATA_TYPE_UNDEFINED;
  if (tensor) {
    size_t rank = 0;
    PRECAST_RETURN_IF_ERROR(ort.check(api.GetTensorElementType(tensor, &type)));
    PRECAST_RETURN_IF_ERROR(ort.check(api.GetDimensionsCount(tensor, &rank)));
    port.shape.resize(rank);
    PRECAST_RETURN_IF_ERROR(
        ort.check(api.GetDimensions(tensor, port.shape.data(), rank)));
  }
  const Tensor &expected = port.described;
  if (type != kOnnxTypes[static_cast<size_t>(expected.type)] ||
      !isSameShape(port.shape, expected.getShape()))
    return Status(
        StatusCode::InvalidFile,
        "qnn tensor \"{}\" is {} {}, but its context has ONNX type {} "
        "and shape {}",
        port.declared->name()->c_str(), getInfo(expected.type).name,
        expected.getShape(), static_cast<int>(type), port.shape);
  return {};
}

Status HtpGraph::bind(const DelegateCall &call, Side &side) {
  for (size_t index = 0; index < side.ports.size(); ++index) {
    Port &port = side.ports[index];
    Result<const Tensor *> given =
        findArgument(call, *port.declared, port.described);
    PRECAST_RETURN_IF_ERROR(given.status());
    if (port.value && (*given)->data == port.described.data)
      continue;
    PRECAST_RETURN_IF_ERROR(ort.check(api.CreateTensorWithDataAsOrtValue(
        memory.get(), (*given)->data, getByteSize(port.described),
        port.shape.data(), port.shape.size(),
        kOnnxTypes[static_cast<size_t>(port.described.type)],
        &side.values[index])));
    port.value.reset(side.values[index]);
    port.described.data = (*given)->data;
  }
  return {};
}

Status HtpGraph::execute(const DelegateCall &call) {
  PRECAST_RETURN_IF_ERROR(checkArgumentCounts(call, graph, arguments));
  PRECAST_RETURN_IF_ERROR(bind(call, inputs));
  PRECAST_RETURN_IF_ERROR(bind(call, outputs));
  Status status = ort.check(api.Run(session.get(), nullptr, inputs.names.data(),
                                    inputs.values.data(), inputs.values.size(),
                                    outputs.names.data(), outputs.names.size(),
                                    outputs.values.data()));
  if (!status.ok())
    return Status(StatusCode::RunFailed, "the HTP failed: {}",
                  status.message());
  return {};
}

PlugInOptions getPlugInOptions(const schema::qnn::Soc &soc,
                               const Options &options) {
  PlugInOptions chosen = {
      {"htp_performance_mode",
       kPerformanceModes[static_cast<size_t>(options.performanceMode)]}};
  // A device knows what it is.
  if (kHtpIsEmulated) {
    chosen.emplace_back("soc_model", std::to_string(soc.model()));
    chosen.emplace_back("htp_arch", std::to_string(soc.architecture()));
  }
  return chosen;
}

} // namespace

LoadResult loadOnHtp(const Graph &graph, Span<const uint8_t> data,
                     const Options &options) {
  Result<ChosenContext> chosen = chooseContext(graph, data, options.soc);
  PRECAST_RETURN_IF_ERROR(chosen.status());
  Result<const OnnxRuntime *> loaded = OnnxRuntime::load(options.libraries);
  PRECAST_RETURN_IF_ERROR(loaded.status());
  const OnnxRuntime &ort = **loaded;
  PRECAST_RETURN_IF_ERROR(
      checkSdkVersion(*chosen->context, ort.getSdkVersion()));

  Result<OrtPointer<OrtSessionOptions>> sessionOptions =
      ort.makeOptions(getPlugInOptions(*chosen->soc, options));
  PRECAST_RETURN_IF_ERROR(sessionOptions.status());
  const flatbuffers::Vector<uint8_t> &model = *chosen->context->model();
  OrtSession *session = nullptr;
  Status status = ort.check(ort.api->CreateSessionFromArray(
      ort.environment, model.data(), model.size(), sessionOptions->get(),
      &session));
  if (!status.ok())
    return status.withContext(
        "Qualcomm's libraries cannot load the context for {}",
        chosen->soc->name()->c_str());
  auto connected = std::make_unique<HtpGraph>(ort, graph, session);
  PRECAST_RETURN_IF_ERROR(connected->connect());
  return {std::move(connected)};
}

} // namespace precast::runtime::qnn
