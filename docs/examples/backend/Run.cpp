// An application that has the backend: example-run PROGRAM IN.npz OUT.npz

#include "Runtime.h"
#include "runtime/backends/cpu/CpuBackend.h"
#include "runtime/core/Session.h"
#include "runtime/extensions/LoadedProgram.h"
#include "runtime/extensions/numpy/Numpy.h"
#include "runtime/kernels/Kernels.h"

#include <cstdio>

using namespace precast::runtime;

static Status runMethod(Session &session, const Method &method,
                        const char *inputsPath, const char *outputsPath) {
  Result<std::vector<numpy::Array>> inputs = numpy::readArrays(inputsPath);
  PRECAST_RETURN_IF_ERROR(inputs.status());
  for (const numpy::Array &input : *inputs) {
    Result<size_t> index = method.findInput(input.name);
    PRECAST_RETURN_IF_ERROR(index.status());
    PRECAST_RETURN_IF_ERROR(session.bindInput(method, *index, input.tensor));
  }
  std::vector<numpy::Array> outputs;
  for (size_t index = 0; index < method.getOutputCount(); ++index) {
    PortInfo port = method.getOutput(index);
    Result<numpy::Array> output = numpy::Array::allocate(
        std::string(port.name), port.tensor.type, port.tensor.getShape());
    PRECAST_RETURN_IF_ERROR(output.status());
    PRECAST_RETURN_IF_ERROR(session.bindOutput(method, index, output->storage));
    outputs.push_back(std::move(*output));
  }
  PRECAST_RETURN_IF_ERROR(session.run(method));
  return numpy::writeNpz(outputsPath, outputs);
}

static Status run(const char *programPath, const char *inputsPath,
                  const char *outputsPath) {
  Result<LoadedProgram> program = LoadedProgram::fromFile(programPath);
  PRECAST_RETURN_IF_ERROR(program.status());

  const Backend *backends[] = {&example::getRuntimeHalf(), &cpu::getBackend()};
  Environment environment;
  environment.backends = backends;
  environment.kernels = precast::kernels::getAllKernels();

  auto needs = Session::getMemoryNeeds(program->get(), environment);
  PRECAST_RETURN_IF_ERROR(needs.status());
  Result<Buffer> memory = Buffer::allocate(needs->getTotal());
  PRECAST_RETURN_IF_ERROR(memory.status());
  auto session = Session::create(program->get(), environment, *memory);
  PRECAST_RETURN_IF_ERROR(session.status());
  return runMethod(*session, program->get().getMethod(0), inputsPath,
                   outputsPath);
}

int main(int argc, char **argv) {
  if (argc != 4) {
    std::fputs("usage: example-run PROGRAM IN.npz OUT.npz\n", stderr);
    return 2;
  }
  Status status = run(argv[1], argv[2], argv[3]);
  if (!status.ok())
    std::fprintf(stderr, "error: %s\n", status.message());
  return status.ok() ? 0 : 1;
}
