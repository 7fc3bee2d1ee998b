#include "compiler/compare/PortMap.h"

#include "compiler/compare/Reals.h"
#include "mlir/IR/Diagnostics.h"
#include "runtime/schema/program_generated.h"

namespace mlir::precast {

using runtime::PortInfo;

static ArrayRef<int64_t> getShape(const PortInfo &port) {
  return {port.tensor.extents, port.tensor.rank};
}

static std::string describeType(const PortInfo &port) {
  if (port.kind != runtime::ValueKind::Tensor)
    return runtime::describe(port.kind);
  return runtime::getInfo(port.tensor.type).name +
         (" " + graph::formatShape(getShape(port)));
}

static bool holdsFrames(const runtime::Method &method, size_t input) {
  return method.getSchema().inputs()->Get(input)->pixel_format() != nullptr;
}

static LogicalResult checkPort(StringRef role, const PortInfo &model,
                               const PortInfo &program, Location loc) {
  if (model.kind == program.kind &&
      llvm::equal(ArrayRef(program.extents, program.tensor.rank),
                  getShape(model), std::mem_fn(&runtime::Range::contains)) &&
      (model.tensor.type == program.tensor.type ||
       (holdsReals(model.tensor) && holdsReals(program.tensor))))
    return success();
  return emitError(loc) << role << " \"" << Twine(model.name) << "\" is "
                        << describeType(model) << " in the model, but "
                        << describeType(program)
                        << " in the program; give the model and the --dim that "
                           "it was compiled from";
}

FailureOr<PortMap> PortMap::create(const runtime::Method &model,
                                   size_t outputCount,
                                   const runtime::Method &program,
                                   Location loc) {
  if (model.getInputCount() != program.getInputCount() ||
      outputCount != program.getOutputCount())
    return emitError(loc)
           << "the model has " << model.getInputCount() << " input(s) and "
           << outputCount << " output(s), but the program has "
           << program.getInputCount() << " and " << program.getOutputCount()
           << "; give the model and the --output that it was compiled from";
  auto refuse = [&](StringRef side,
                    const runtime::Status &status) -> LogicalResult {
    return emitError(loc) << "in the " << side << ' ' << Twine(status.message())
                          << "; give the model and the --output that the "
                             "program was compiled from";
  };
  PortMap map(program);
  for (size_t index = 0; index < program.getInputCount(); ++index) {
    PortInfo port = program.getInput(index);
    runtime::Result<size_t> input = model.findInput(port.name);
    if (!input.ok())
      return refuse("model", input.status());
    if (holdsFrames(program, index) && !holdsFrames(model, *input))
      return emitError(loc)
             << "input \"" << Twine(port.name)
             << "\" of the program takes a camera's frames; compare one that "
                "was compiled without --frame-input";
    if (failed(checkPort("input", model.getInput(*input), port, loc)))
      return failure();
    map.inputs.push_back(*input);
  }
  for (size_t index = 0; index < outputCount; ++index) {
    PortInfo port = model.getOutput(index);
    runtime::Result<size_t> output = program.findOutput(port.name);
    if (!output.ok())
      return refuse("program", output.status());
    if (failed(checkPort("output", port, program.getOutput(*output), loc)))
      return failure();
    map.outputs.push_back(*output);
  }
  return map;
}

runtime::Result<Sample> PortMap::toProgramInputs(const Sample &sample) const {
  Sample result;
  for (auto [index, input] : llvm::enumerate(inputs)) {
    runtime::Value &value = result.inputs.emplace_back(sample.inputs[input]);
    PortInfo port = program.getInput(index);
    if (port.kind != runtime::ValueKind::Tensor ||
        port.tensor.type == value.tensor.type)
      continue;
    auto array = runtime::numpy::Array::allocate("", port.tensor.type,
                                                 value.tensor.getShape());
    if (!array.ok())
      return array.status();
    array->tensor.quantization = port.tensor.quantization;
    if (failed(writeReals(readReals(value), array->tensor)))
      return runtime::Status(
          runtime::StatusCode::Unsupported,
          "input \"{}\" cannot be given the program's encoding", port.name);
    value = array->tensor;
    result.arrays.push_back(std::move(*array));
  }
  return result;
}

std::vector<runtime::Value>
PortMap::toModelOutputs(ArrayRef<runtime::Value> values) const {
  std::vector<runtime::Value> result(outputs.size());
  for (auto [value, output] : llvm::zip(result, outputs))
    value = values[output];
  return result;
}

} // namespace mlir::precast
