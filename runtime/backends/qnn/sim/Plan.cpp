#include "runtime/backends/qnn/sim/Plan.h"

namespace precast::runtime::qnn {

Status Plan::addOperand(const Tensor &tensor, Place place) {
  PRECAST_RETURN_IF_ERROR(operands.append(tensor));
  return places.append(place);
}

Status Plan::addStep(std::string_view node, const Kernel &kernel,
                     bool hasOutput, const Ints &ints,
                     Span<const float> floats) {
  Step step;
  step.node = node;
  step.kernel = &kernel;
  step.firstOperand = std::exchange(firstPending, operands.size());
  step.outputCount = hasOutput ? 1 : 0;
  step.inputCount = operands.size() - step.firstOperand - step.outputCount;
  step.ints = ints;
  step.floatCount = std::min(floats.size(), std::size(step.floats));
  std::copy_n(floats.data(), step.floatCount, step.floats);
  PRECAST_RETURN_IF_ERROR(kernel.check(getCall(step)));
  return steps.append(step);
}

KernelCall Plan::getCall(const Step &step) const {
  KernelCall call;
  call.inputs = {operands.data() + step.firstOperand, step.inputCount};
  call.outputs = {call.inputs.end(), step.outputCount};
  call.ints = step.ints;
  call.floats = {step.floats, step.floatCount};
  return call;
}

Status Plan::run(Span<uint8_t *const> tensors, uint8_t *scratch) {
  for (size_t index = 0; index < operands.size(); ++index) {
    const Place &place = places[index];
    if (place.kind != Place::Constant)
      operands[index].data = place.kind == Place::Declared
                                 ? tensors[place.index]
                                 : scratch + place.index;
  }
  for (const Step &step : steps)
    if (Status status = step.kernel->run(getCall(step)); !status.ok())
      return status.withContext("qnn node \"{}\"", step.node);
  return {};
}

} // namespace precast::runtime::qnn
