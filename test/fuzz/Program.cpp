// A program, then its weights. Whatever the verifier passes must be safe to
// run.

#include "runtime/core/Sizes.h"
#include "runtime/extensions/Module.h"
#include "runtime/extensions/PreparedInputs.h"
#include "test/fuzz/Repair.h"

namespace precast::fuzz {

using namespace runtime;

static void run(Module &module, const Method &method, bool isSmallest) {
  InputOptions options;
  options.fill = isSmallest ? InputFill::Ones : InputFill::Random;
  Result<PreparedInputs> prepared =
      PreparedInputs::create(module.getSession(), method, options);
  if (!prepared.ok())
    return;
  // Each in memory of its own, so that an overrun shows.
  std::vector<Buffer> buffers;
  std::vector<Value> inputs;
  for (size_t index = 0; index < method.getInputCount(); ++index) {
    PortInfo port = method.getInput(index);
    if (port.kind != ValueKind::Tensor) {
      inputs.push_back(Value::fromRegister(
          port.kind, isSmallest ? port.values.min : port.values.max));
      continue;
    }
    Tensor tensor = prepared->getTensors()[index];
    for (uint32_t axis = 0; isSmallest && axis < tensor.rank; ++axis)
      tensor.extents[axis] =
          std::min(tensor.extents[axis], port.extents[axis].min);
    buffers.push_back(std::move(*Buffer::copy(
        {static_cast<const uint8_t *>(tensor.data), getByteSize(tensor)})));
    tensor.data = buffers.back().data();
    inputs.emplace_back(tensor);
  }
  Result<std::vector<Value>> outputs = module.run(method, inputs);
  for (size_t index = 0; outputs.ok() && index < outputs->size(); ++index)
    expect((*outputs)[index].kind != ValueKind::Tensor ||
               getByteSize((*outputs)[index].tensor) <=
                   method.getOutput(index).bytes,
           "an output fits its buffer");
}

void test(std::string_view input) {
  ProgramFiles files(input);
  if (Result<Program> whole = Program::load(files.program, files.weights);
      whole.ok())
    std::ignore = whole->checkWeightsHash();

  files.repair();
  ModuleOptions options;
  options.checkWeightsHash = options.allowMachineCode = false;
  options.qnn.driver = qnn::Driver::Simulator;
  options.limits = {/*maxLoopTrips=*/64, /*maxRamBytes=*/1 << 18};
  Result<Module> module =
      Module::fromMemory(files.program, files.weights, options);
  for (size_t index = 0;
       module.ok() && index < module->getProgram().getMethodCount(); ++index)
    for (bool isSmallest : {false, true})
      run(*module, module->getProgram().getMethod(index), isSmallest);
}

} // namespace precast::fuzz
