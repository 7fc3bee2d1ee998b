#include "runtime/backends/qnn/sim/Graph.h"

#include "runtime/kernels/Checks.h"

#include <cstdio>

namespace precast::runtime::qnn {

using kernels::invalid;

static bool isWritable(Role role) {
  return role != Role::AppWrite && role != Role::Static;
}

/// Whether it holds nothing until a node writes it.
static bool needsWriter(Role role) {
  return role == Role::Native || role == Role::AppRead;
}

Status Graph::checkIsOpen(const char *action) const {
  return isFinalized ? invalid("cannot {}: the graph is finalized", action)
                     : Status();
}

Status Graph::checkId(uint32_t id) const {
  return id < tensors.size() ? Status() : invalid("there is no tensor {}", id);
}

Status Graph::checkIsNew(std::string_view name) const {
  if (name.empty())
    return invalid("a tensor's name cannot be empty");
  return names.find(name) ? invalid("two qnn tensors are named \"{}\"", name)
                          : Status();
}

Status Graph::chooseName(GraphTensor &tensor) const {
  char name[64];
  std::snprintf(name, sizeof(name), "tensor.%zu", tensors.size());
  for (size_t repeat = 1; names.find(name); ++repeat)
    std::snprintf(name, sizeof(name), "tensor.%zu.%zu", tensors.size(), repeat);
  return tensor.setName(name);
}

Result<uint32_t> Graph::addTensor(GraphTensor tensor) {
  PRECAST_RETURN_IF_ERROR(checkIsOpen("add a tensor"));
  if (tensor.getName().empty())
    PRECAST_RETURN_IF_ERROR(chooseName(tensor));
  std::string_view name = tensor.getName();
  PRECAST_RETURN_IF_ERROR(checkIsNew(name));
  auto id = static_cast<uint32_t>(tensors.size());
  tensor.id = id;
  PRECAST_RETURN_IF_ERROR(tensors.append(std::move(tensor)));
  if (Status status = names.add(name, id); !status.ok()) {
    tensors.removeLast();
    return status;
  }
  return id;
}

Status Graph::renameTensor(uint32_t id, std::string_view name) {
  PRECAST_RETURN_IF_ERROR(checkIsOpen("rename a tensor"));
  PRECAST_RETURN_IF_ERROR(checkId(id));
  if (name == tensors[id].getName())
    return {};
  PRECAST_RETURN_IF_ERROR(checkIsNew(name));
  PRECAST_RETURN_IF_ERROR(tensors[id].setName(name));
  // The index has room for as many as it had, so this cannot fail.
  names.clear();
  for (const GraphTensor &tensor : tensors)
    PRECAST_RETURN_IF_ERROR(names.add(tensor.getName(), *tensor.id));
  return {};
}

Status Graph::expose(uint32_t id) {
  PRECAST_RETURN_IF_ERROR(checkIsOpen("expose a tensor"));
  PRECAST_RETURN_IF_ERROR(checkId(id));
  GraphTensor &tensor = tensors[id];
  if (tensor.getRole() != Role::Native)
    return invalid("qnn tensor \"{}\" is not an intermediate",
                   tensor.getName());
  PRECAST_RETURN_IF_ERROR(tensor.allocate());
  tensor.description.role = Role::AppRead;
  return {};
}

Status Graph::checkFlow(const schema::qnn::Node &node) const {
  for (uint32_t id : *node.inputs())
    if (needsWriter(tensors[id].getRole()) && !tensors[id].isWritten)
      return invalid("it reads \"{}\" before any node writes it",
                     tensors[id].getName());
  const uint32_t *outputs = node.outputs()->data();
  for (uint32_t index = 0; index < node.outputs()->size(); ++index) {
    const GraphTensor &output = tensors[outputs[index]];
    if (!isWritable(output.getRole()))
      return invalid("it writes an input or a constant, \"{}\"",
                     output.getName());
    if (output.isWritten ||
        std::count(outputs, outputs + index, outputs[index]) != 0)
      return invalid("it writes \"{}\" again", output.getName());
  }
  return {};
}

Status Graph::addNode(const schema::qnn::Node &node) {
  PRECAST_RETURN_IF_ERROR(checkIsOpen("add a node"));
  PRECAST_RETURN_IF_ERROR(checkIds(node, tensors.size()));
  PRECAST_RETURN_IF_ERROR(blame(node, checkFlow(node)));
  PRECAST_RETURN_IF_ERROR(nodes.append(&node));
  for (uint32_t id : *node.outputs())
    tensors[id].isWritten = true;
  return {};
}

Status Graph::finalize() {
  PRECAST_RETURN_IF_ERROR(checkIsOpen("finalize"));
  for (const GraphTensor &tensor : tensors)
    if (needsWriter(tensor.getRole()) && !tensor.isWritten)
      return invalid("qnn tensor \"{}\": no node writes it", tensor.getName());
  Plan steps;
  for (const schema::qnn::Node *node : nodes)
    PRECAST_RETURN_IF_ERROR(device.prepare(*node, tensors, steps));
  while (addresses.size() < tensors.size())
    PRECAST_RETURN_IF_ERROR(addresses.append(nullptr));
  Result<Buffer> buffer = Buffer::allocate(steps.getScratchBytes());
  PRECAST_RETURN_IF_ERROR(buffer.status());
  scratch = std::move(*buffer);
  plan = std::move(steps);
  isFinalized = true;
  return {};
}

Status Graph::execute() {
  if (!isFinalized)
    return invalid("cannot execute: the graph is not finalized");
  for (size_t id = 0; id < tensors.size(); ++id) {
    Result<Span<uint8_t>> data = tensors[id].getData(memory);
    PRECAST_RETURN_IF_ERROR(data.status());
    addresses[id] = data->data();
  }
  return plan.run(addresses, scratch.data());
}

} // namespace precast::runtime::qnn
