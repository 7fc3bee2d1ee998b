#include "runtime/extensions/Runner.h"

#include "runtime/extensions/BundledBackends.h"
#include "runtime/kernels/Kernels.h"

namespace precast::runtime {

Result<Runner> Runner::fromFile(const std::string &path,
                                const RunnerOptions &options) {
  return create(LoadedProgram::fromFile(path), options);
}

Result<Runner> Runner::fromMemory(Span<const uint8_t> bytes,
                                  Span<const uint8_t> weights,
                                  const RunnerOptions &options) {
  return create(LoadedProgram::fromMemory(bytes, weights), options);
}

Result<Runner> Runner::create(Result<LoadedProgram> program,
                              const RunnerOptions &options) {
  if (!program.ok())
    return program.status();
  if (options.checkWeightsHash)
    PRECAST_RETURN_IF_ERROR(program->checkWeightsHash());
  Result<std::unique_ptr<ThreadPool>> pool =
      ThreadPool::create(options.threads);
  if (!pool.ok())
    return pool.status();

  Environment environment;
  environment.kernels = kernels::getAllKernels();
  environment.backends = getBundledBackends();
  environment.executor = pool->get();
  Result<MemoryNeeds> needs =
      Session::getMemoryNeeds(program->get(), environment);
  if (!needs.ok())
    return needs.status();
  Result<Buffer> memory = Buffer::allocate(needs->getTotal());
  if (!memory.ok())
    return memory.status();
  Result<Session> session =
      Session::create(program->get(), environment, *memory);
  if (!session.ok())
    return session.status();
  return Runner(std::move(*program), std::move(*pool), *needs,
                std::move(*memory), std::move(*session));
}

Status Runner::bindOutputs(const Method &method) {
  std::vector<Buffer> &buffers = outputBuffers[&method.getSchema()];
  buffers.resize(method.getOutputCount());
  for (size_t index = 0; index < buffers.size(); ++index) {
    PortInfo port = method.getOutput(index);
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

Result<std::vector<Value>> Runner::run(const Method &method,
                                       Span<const Value> inputs) {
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
  PRECAST_RETURN_IF_ERROR(bindOutputs(method));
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
