#include "compiler/backends/Backend.h"
#include "compiler/inspect/Inspect.h"
#include "compiler/inspect/Measure.h"
#include "compiler/inspect/QnnDelegates.h"
#include "compiler/support/Json.h"
#include "dialects/graph/Types.h"
#include "runtime/backends/qnn/QnnBackend.h"
#include "runtime/core/SchemaViews.h"
#include "runtime/core/Sizes.h"
#include "runtime/extensions/LoadedProgram.h"
#include "runtime/platform/Mapping.h"
#include "runtime/schema/program_generated.h"
#include "llvm/Support/FileSystem.h"

#include <map>

namespace mlir::precast {

namespace json = llvm::json;
namespace schema = ::precast::schema;

static json::Value toText(const flatbuffers::String *text) {
  return toJsonText(text ? text->string_view() : "");
}

/// `describe` of each element of a table's optional vector.
template <typename Vector, typename Describe>
static json::Array describeEach(const Vector *list, Describe describe) {
  json::Array descriptions;
  if (list)
    for (const auto *element : *list)
      descriptions.push_back(describe(*element));
  return descriptions;
}

static json::Value describeScalar(const runtime::Value &value) {
  if (value.kind == runtime::ValueKind::Bool)
    return value.integer != 0;
  if (value.kind == runtime::ValueKind::Int)
    return value.integer;
  return toJsonNumber(value.real);
}

static json::Value describeExtent(const runtime::Range &extent,
                                  const schema::Method &method) {
  if (extent.min == extent.max)
    return extent.max;
  json::Object description{{"symbol", toJsonText(extent.symbol)},
                           {"min", extent.min},
                           {"max", extent.max}};
  if (method.symbols())
    for (const schema::Symbol *symbol : *method.symbols())
      if (symbol->values() && symbol->name()->string_view() == extent.symbol)
        description["values"] = json::Array(*symbol->values());
  return description;
}

/// Adds its element type, and its encoding if it has just one.
static void describeElements(const runtime::Tensor &tensor,
                             json::Object &description) {
  description["type"] = runtime::getInfo(tensor.type).name;
  if (tensor.isQuantized() && tensor.quantization.axis == -1) {
    description["scale"] = tensor.quantization.scales[0];
    description["zero_point"] = tensor.quantization.zeroPoints[0];
  }
}

static json::Value describePort(const runtime::PortInfo &port,
                                const schema::Method &method) {
  json::Object description{{"name", toJsonText(port.name)}};
  if (port.kind != runtime::ValueKind::Tensor) {
    description["type"] =
        StringRef(schema::EnumNameValueKind(
                      static_cast<schema::ValueKind>(port.kind)))
            .lower();
    if (port.isFixed)
      description["fixed"] = describeScalar(
          runtime::Value::fromRegister(port.kind, port.values.min));
    return description;
  }
  json::Array shape;
  for (const runtime::Range &extent : ArrayRef(port.extents, port.tensor.rank))
    shape.push_back(describeExtent(extent, method));
  describeElements(port.tensor, description);
  description["shape"] = std::move(shape);
  description["bytes"] = port.bytes;
  return description;
}

static uint64_t getCapacity(const schema::Tensor &tensor) {
  SmallVector<int64_t> bounds;
  for (const schema::Extent *extent : *tensor.extents())
    bounds.push_back(extent->bound());
  return *runtime::getByteSize(static_cast<runtime::ElementType>(tensor.type()),
                               bounds);
}

/// The greatest sum of live bytes, below which no plan can go.
static int64_t getArenaLowerBound(const schema::Method &method) {
  std::map<uint64_t, int64_t> changes;
  for (const schema::Tensor *tensor : *method.tensors())
    if (tensor->storage() == schema::Storage::Arena) {
      changes[tensor->first_use()] += getCapacity(*tensor);
      changes[tensor->last_use() + uint64_t(1)] -= getCapacity(*tensor);
    }
  int64_t live = 0, peak = 0;
  for (auto [position, change] : changes)
    peak = std::max(peak, live += change);
  return peak;
}

static json::Value describeMethod(const runtime::Method &method) {
  const schema::Method &table = method.getSchema();
  json::Array inputs, outputs, buffers;
  for (size_t index = 0; index < method.getInputCount(); ++index)
    inputs.push_back(describePort(method.getInput(index), table));
  for (size_t index = 0; index < method.getOutputCount(); ++index)
    outputs.push_back(describePort(method.getOutput(index), table));
  for (auto [port, input] : llvm::zip(*table.inputs(), inputs))
    if (port->pixel_format())
      (*input.getAsObject())["pixel_format"] = toText(port->pixel_format());
  for (const schema::Tensor *tensor : *table.tensors())
    if (tensor->storage() == schema::Storage::Arena)
      buffers.push_back(json::Object{{"offset", tensor->offset()},
                                     {"bytes", getCapacity(*tensor)},
                                     {"first_use", tensor->first_use()},
                                     {"last_use", tensor->last_use()}});
  return json::Object{
      {"name", toJsonText(method.getName())},
      {"inputs", std::move(inputs)},
      {"outputs", std::move(outputs)},
      {"instructions", table.instructions()->size()},
      {"arena_bytes", table.arena_bytes()},
      {"arena_buffers", std::move(buffers)},
      {"fallbacks",
       describeEach(table.fallbacks(), [](const schema::Fallback &fallback) {
         return json::Object{{"node", toText(fallback.source())},
                             {"op", toText(fallback.op())},
                             {"backend", toText(fallback.backend())},
                             {"reason", toText(fallback.reason())}};
       })}};
}

/// A state is only bytes, so its type is the one that the methods give it.
static json::Array describeStates(const schema::Program &program) {
  json::Array states =
      describeEach(program.states(), [](const schema::State &state) {
        return json::Object{{"name", toText(state.name())},
                            {"bytes", state.bytes()}};
      });
  for (const schema::Method *method : *program.methods())
    for (const schema::Tensor *declared : *method->tensors())
      if (declared->storage() == schema::Storage::State &&
          declared->offset() == 0) {
        json::Object &state = *states[declared->base()].getAsObject();
        runtime::Tensor tensor = runtime::describeTensor(*declared);
        describeElements(tensor, state);
        state["shape"] = json::Array(ArrayRef(tensor.extents, tensor.rank));
      }
  return states;
}

static void describePlacement(const schema::Program &program,
                              json::Object &description) {
  json::Object ops{{"qnn", 0}, {"cpu", 0}, {"portable", 0}};
  json::Object partitions{{"qnn", 0}, {"cpu", 0}};
  auto add = [](json::Object &counts, const std::string &key, int64_t amount) {
    counts[key] = counts.getInteger(key).value_or(0) + amount;
  };
  for (const schema::Method *method : *program.methods()) {
    if (!method->partitions())
      continue;
    for (const schema::Partition *partition : *method->partitions()) {
      std::string backend = toText(partition->backend()).getAsString()->str();
      add(ops, backend, partition->op_count());
      if (backend != kPortable)
        add(partitions, backend, 1);
    }
  }
  description["ops"] = std::move(ops);
  description["partitions"] = std::move(partitions);
}

static void describeMultiplies(const schema::Program &program,
                               json::Object &description) {
  uint64_t all = 0, narrow = 0;
  for (const schema::Method *method : *program.methods()) {
    all = llvm::SaturatingAdd(all, method->weight_multiplies());
    narrow = llvm::SaturatingAdd(narrow, method->int8_multiplies());
  }
  description["weight_multiplies"] = all;
  description["int8_multiply_share"] = all == 0 ? 0.0 : double(narrow) / all;
}

static llvm::Error toError(const runtime::Status &status) {
  return llvm::createStringError(Twine(status.message()));
}

static llvm::Error describeDelegates(const runtime::Program &program,
                                     json::Object &description) {
  json::Array delegates;
  bool hasAlternative = false;
  if (const auto *list = program.getSchema().delegates())
    for (const schema::Delegate *delegate : *list) {
      json::Object entry{{"backend", toText(delegate->backend())},
                         {"bytes", delegate->blob()->size()},
                         {"data_bytes", delegate->data_bytes()},
                         {"optional", delegate->is_optional()}};
      hasAlternative |= delegate->is_optional();
      if (delegate->backend()->string_view() == runtime::qnn::kBackendName)
        if (llvm::Error error = describeQnnDelegate(
                {delegate->blob()->data(), delegate->blob()->size()},
                {program.getWeights().data() + delegate->data_offset(),
                 delegate->data_bytes()},
                entry))
          return error;
      delegates.push_back(std::move(entry));
    }
  description["delegates"] = std::move(delegates);
  description["cpu_alternative"] = hasAlternative;
  return llvm::Error::success();
}

static uint64_t getPortBytes(const runtime::Method &method) {
  uint64_t bytes = 0;
  for (size_t index = 0; index < method.getInputCount(); ++index)
    bytes += method.getInput(index).bytes;
  for (size_t index = 0; index < method.getOutputCount(); ++index)
    bytes += method.getOutput(index).bytes;
  return bytes;
}

static llvm::Expected<json::Object> describe(const runtime::Program &program,
                                             const std::string &path) {
  llvm::SetVector<StringRef> unknown;
  runtime::Result<runtime::MemoryNeeds> needs =
      measureSession(program, unknown);
  if (!needs.ok())
    return toError(needs.status());
  const schema::Program &table = program.getSchema();

  json::Array methods;
  uint64_t arenaBytes = 0, programBytes = 0, portBytes = 0;
  int64_t lowerBound = 0;
  for (size_t index = 0; index < program.getMethodCount(); ++index) {
    runtime::Method method = program.getMethod(index);
    methods.push_back(describeMethod(method));
    arenaBytes = std::max(arenaBytes, method.getArenaBytes());
    portBytes = std::max(portBytes, getPortBytes(method));
    lowerBound = std::max(lowerBound, getArenaLowerBound(method.getSchema()));
  }
  if (std::error_code error = llvm::sys::fs::file_size(path, programBytes))
    return llvm::createFileError(path, error);

  json::Object description{
      {"format_version", table.version()},
      {"program_bytes", programBytes},
      {"weights_bytes", table.weights_bytes()},
      {"arena_bytes", arenaBytes},
      {"arena_lower_bound_bytes", lowerBound},
      {"session_bytes", needs->getTotal()},
      {"ram_bytes", needs->getTotal() + portBytes},
      {"flash_bytes", programBytes + table.weights_bytes()},
      {"methods", std::move(methods)},
      {"portable_kernels", describeEach(table.kernels(),
                                        [](const flatbuffers::String &name) {
                                          return toText(&name);
                                        })},
      {"states", describeStates(table)},
      {"unmeasured_backends",
       json::Array(llvm::map_range(unknown, toJsonText))}};
  if (llvm::Error error = describeDelegates(program, description))
    return error;
  describePlacement(table, description);
  describeMultiplies(table, description);
  return description;
}

llvm::Expected<json::Object> describeProgram(const std::string &path) {
  auto loaded = runtime::LoadedProgram::fromFile(path);
  runtime::Status status =
      loaded.ok() ? loaded->checkWeightsHash() : loaded.status();
  if (!status.ok())
    return toError(status);
  return describe(loaded->get(), path);
}

llvm::Expected<json::Object> describeProgram(const std::string &path,
                                             const std::string &weightsPath) {
  auto bytes = runtime::Mapping::mapFile(path.c_str());
  auto weights = runtime::Mapping::mapFile(weightsPath.c_str());
  if (!bytes.ok() || !weights.ok())
    return toError(bytes.ok() ? weights.status() : bytes.status());
  auto program = runtime::Program::load(bytes->getBytes(), weights->getBytes());
  if (!program.ok())
    return toError(program.status());
  return describe(*program, path);
}

} // namespace mlir::precast
