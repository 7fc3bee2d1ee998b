#include "compiler/report/Steps.h"

#include "compiler/support/Json.h"
#include "runtime/core/SchemaViews.h"
#include "runtime/core/Sizes.h"
#include "runtime/extensions/Timeline.h"

namespace mlir::precast {

namespace json = llvm::json;
namespace runtime = ::precast::runtime;
namespace schema = ::precast::schema;

static json::Array describeTensors(const schema::Method &method) {
  json::Array tensors;
  for (const schema::Tensor *declared : *method.tensors()) {
    runtime::Tensor tensor = runtime::describeTensor(*declared);
    tensors.push_back(json::Object{
        {"type", runtime::getInfo(tensor.type).name},
        {"shape", json::Array(ArrayRef(tensor.extents, tensor.rank))},
        {"bytes", runtime::getByteSize(tensor)},
        {"storage",
         StringRef(schema::EnumNameStorage(declared->storage())).lower()},
        {"offset", declared->offset()},
        {"first_use", declared->first_use()},
        {"last_use", declared->last_use()}});
  }
  for (const auto *ports : {method.inputs(), method.outputs()})
    for (const schema::Port *port : *ports)
      if (port->kind() == schema::ValueKind::Tensor)
        (*tensors[port->index()].getAsObject())["name"] =
            toJsonText(port->name()->string_view());
  return tensors;
}

static json::Array listBases(const schema::Method &method,
                             const flatbuffers::Vector<uint32_t> *indices) {
  json::Array bases;
  if (indices)
    for (uint32_t index : *indices) {
      const schema::Tensor &tensor = *method.tensors()->Get(index);
      bases.push_back(tensor.storage() == schema::Storage::View ? tensor.base()
                                                                : index);
    }
  return bases;
}

void describeSteps(const runtime::Program &program,
                   const runtime::Method &method, json::Object &description) {
  const schema::Method &table = method.getSchema();
  json::Array steps;
  for (uint32_t position : llvm::seq(table.instructions()->size())) {
    const schema::Call *call =
        table.instructions()->Get(position)->operation_as_Call();
    if (!call)
      continue;
    runtime::InstructionInfo info =
        runtime::describeInstruction(program, method, position);
    steps.push_back(
        json::Object{{"instruction", position},
                     {"source", toJsonText(info.source)},
                     {"backend", toJsonText(info.backend)},
                     {"op", toJsonText(info.op)},
                     {"inputs", listBases(table, call->inputs())},
                     {"outputs", listBases(table, call->outputs())}});
  }
  description["steps"] = std::move(steps);
  description["tensors"] = describeTensors(table);
  description.erase("arena_buffers");
}

} // namespace mlir::precast
