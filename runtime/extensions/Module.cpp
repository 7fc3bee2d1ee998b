#include "runtime/extensions/Module.h"

#include "runtime/core/Sizes.h"

#include <algorithm>
#include <functional>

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

Result<Module> Module::share() const {
  ModuleOptions options;
  options.allowMachineCode = inherited.allowMachineCode;
  options.qnn = {inherited.driver, inherited.libraries, inherited.soc,
                 inherited.performanceMode};
  options.limits = inherited.limits;
  return share(options);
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
  Result<OwnedSession> owned = OwnedSession::create(program->get(), options);
  if (!owned.ok())
    return owned.status();
  Inherited inherited = {
      options.allowMachineCode,           options.qnn.driver,
      std::string(options.qnn.libraries), std::string(options.qnn.soc),
      options.qnn.performanceMode,        options.limits};
  return Module(std::move(program), std::move(inherited), std::move(*owned));
}

std::vector<DelegateInfo> Module::getDelegates() const {
  std::vector<DelegateInfo> delegates(owned.session.getDelegateCount());
  for (size_t index = 0; index < delegates.size(); ++index)
    delegates[index] = owned.session.getDelegate(index);
  return delegates;
}

static bool overlap(Span<const uint8_t> lhs, Span<const uint8_t> rhs) {
  std::less<const uint8_t *> isBefore;
  return !lhs.empty() && !rhs.empty() && isBefore(lhs.begin(), rhs.end()) &&
         isBefore(rhs.begin(), lhs.end());
}

Status Module::bindOutputs(const Method &method, Span<const Value> inputs,
                           Span<const Span<uint8_t>> given) {
  if (!given.empty() && given.size() != method.getOutputCount())
    return Status(StatusCode::InvalidArgument,
                  "method \"{}\" has {} outputs, found {} buffers",
                  method.getName(), method.getOutputCount(), given.size());
  std::vector<Span<const uint8_t>> taken;
  for (const Value &input : inputs)
    if (input.kind == ValueKind::Tensor)
      taken.emplace_back(static_cast<const uint8_t *>(input.tensor.data),
                         getByteSize(input.tensor));
  auto isTaken = [&](Span<const uint8_t> bytes) {
    return std::any_of(taken.begin(), taken.end(),
                       [&](auto other) { return overlap(bytes, other); });
  };

  std::vector<OutputBuffers> &buffers = outputBuffers[&method.getSchema()];
  buffers.resize(method.getOutputCount());
  for (size_t index = 0; index < buffers.size(); ++index) {
    PortInfo port = method.getOutput(index);
    Span<uint8_t> target = given.empty() ? Span<uint8_t>() : given[index];
    if (!target.data()) {
      if (port.kind != ValueKind::Tensor)
        continue;
      auto &[current, spare] = buffers[index];
      if (isTaken(current))
        std::swap(current, spare);
      if (!current.data()) {
        Result<Buffer> buffer = Buffer::allocate(port.bytes);
        if (!buffer.ok())
          return buffer.status();
        // A method need not write all of an output.
        std::memset(buffer->data(), 0, buffer->size());
        current = std::move(*buffer);
      }
      target = current;
    }
    Span<uint8_t> written =
        target.slice(0, std::min<size_t>(target.size(), port.bytes));
    if (isTaken(written))
      return Status(
          StatusCode::InvalidArgument,
          "the buffer of output \"{}\" overlaps an input or another output",
          port.name);
    taken.emplace_back(written);
    PRECAST_RETURN_IF_ERROR(getSession().bindOutput(method, index, target));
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
                                       Span<const Span<uint8_t>> buffers,
                                       Observer *observer) {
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
  PRECAST_RETURN_IF_ERROR(bindOutputs(method, inputs, buffers));
  PRECAST_RETURN_IF_ERROR(session.run(method, observer));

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
