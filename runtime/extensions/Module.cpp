#include "runtime/extensions/Module.h"

namespace precast::runtime {

Result<Module> Module::fromFile(const std::string &path,
                                const ModuleOptions &options) {
  return adopt(LoadedProgram::fromFile(path), options);
}

Result<Module> Module::fromMemory(Span<const uint8_t> bytes,
                                  Span<const uint8_t> weights,
                                  const ModuleOptions &options) {
  return adopt(LoadedProgram::fromMemory(bytes, weights), options);
}

Result<Module> Module::fromDescriptor(const FileRange &bytes,
                                      const FileRange &weights,
                                      const ModuleOptions &options) {
  return adopt(LoadedProgram::fromDescriptor(bytes, weights), options);
}

Result<Module> Module::share(const ModuleOptions &options) const {
  return create(program, options);
}

Result<Module> Module::adopt(Result<LoadedProgram> program,
                             const ModuleOptions &options) {
  if (!program.ok())
    return program.status();
  if (options.checkWeightsHash)
    PRECAST_RETURN_IF_ERROR(program->checkWeightsHash());
  return create(std::make_shared<LoadedProgram>(std::move(*program)), options);
}

Result<Module> Module::create(SharedProgram program,
                              const ModuleOptions &options) {
  Result<OwnedSession> owned =
      OwnedSession::create(program->get(), options.threads, options.executor,
                           options.allowMachineCode);
  if (!owned.ok())
    return owned.status();
  return Module(std::move(program), std::move(*owned));
}

Status Module::bindOutputs(const Method &method,
                           Span<const Span<uint8_t>> given) {
  if (!given.empty() && given.size() != method.getOutputCount())
    return Status(StatusCode::InvalidArgument,
                  "method \"{}\" has {} outputs, found {} buffers",
                  method.getName(), method.getOutputCount(), given.size());
  Session &session = getSession();
  std::vector<Buffer> &buffers = outputBuffers[&method.getSchema()];
  buffers.resize(method.getOutputCount());
  for (size_t index = 0; index < buffers.size(); ++index) {
    PortInfo port = method.getOutput(index);
    if (!given.empty() && given[index].data()) {
      PRECAST_RETURN_IF_ERROR(session.bindOutput(method, index, given[index]));
      continue;
    }
    if (port.kind != ValueKind::Tensor)
      continue;
    if (!buffers[index].data()) {
      Result<Buffer> buffer = Buffer::allocate(port.bytes);
      if (!buffer.ok())
        return buffer.status();
      // A method need not write all of an output.
      std::memset(buffer->data(), 0, buffer->size());
      buffers[index] = std::move(*buffer);
    }
    PRECAST_RETURN_IF_ERROR(session.bindOutput(method, index, buffers[index]));
  }
  return {};
}

Result<std::vector<Value>>
Module::run(std::string_view name, const std::vector<Value> &inputs,
            const std::vector<Span<uint8_t>> &buffers) {
  Result<Method> method = getProgram().findMethod(name);
  if (!method.ok())
    return method.status();
  return run(*method, inputs, buffers);
}

Result<std::vector<Value>> Module::run(const Method &method,
                                       Span<const Value> inputs,
                                       Span<const Span<uint8_t>> buffers) {
  Session &session = getSession();
  std::vector<size_t> ports;
  for (size_t index = 0; index < method.getInputCount(); ++index)
    if (inputs.size() == method.getInputCount() ||
        !method.getInput(index).isFixed)
      ports.push_back(index);
  if (inputs.size() != ports.size())
    return Status(StatusCode::InvalidArgument,
                  "method \"{}\" takes {} inputs, found {}", method.getName(),
                  method.getInputCount(), inputs.size());
  for (size_t index = 0; index < inputs.size(); ++index)
    PRECAST_RETURN_IF_ERROR(
        session.bindInput(method, ports[index], inputs[index]));
  PRECAST_RETURN_IF_ERROR(bindOutputs(method, buffers));
  PRECAST_RETURN_IF_ERROR(session.run(method));

  std::vector<Value> outputs;
  for (size_t index = 0; index < method.getOutputCount(); ++index) {
    Result<Value> output = session.getOutput(method, index);
    if (!output.ok())
      return output.status();
    outputs.push_back(*output);
  }
  return outputs;
}

} // namespace precast::runtime
