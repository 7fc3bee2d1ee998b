// The runtime half: checks a blob, and runs it.

#include "Runtime.h"

#include "Steps.h"
#include "runtime/core/Sizes.h"

#include <cmath>
#include <new>

namespace example {

using namespace precast::runtime;

static Span<const Step> getSteps(Span<const uint8_t> blob) {
  return {reinterpret_cast<const Step *>(blob.data()),
          blob.size() / sizeof(Step)};
}

static float compute(Opcode opcode, float lhs, float rhs) {
  switch (opcode) {
  case Opcode::Add:
    return lhs + rhs;
  case Opcode::Sub:
    return lhs - rhs;
  case Opcode::Mul:
    return lhs * rhs;
  case Opcode::Max:
    return lhs > rhs || std::isnan(lhs) ? lhs : rhs;
  }
  return NAN;
}

/// The core vouches for each tensor's memory, but not that it suits the blob.
static Status runStep(const Step &step, size_t index,
                      const DelegateCall &call) {
  const Tensor &result = call.outputs[index];
  int64_t count = getElementCount(result);
  auto getOperand = [&](size_t slot) -> const float * {
    size_t inputs = call.inputs.size();
    if (slot >= inputs + index)
      return nullptr;
    const Tensor &tensor =
        slot < inputs ? call.inputs[slot] : call.outputs[slot - inputs];
    return tensor.type == ElementType::F32 && getElementCount(tensor) == count
               ? static_cast<const float *>(tensor.data)
               : nullptr;
  };
  const float *lhs = getOperand(step.lhs), *rhs = getOperand(step.rhs);
  if (!lhs || !rhs || result.type != ElementType::F32)
    return Status(StatusCode::InvalidFile, "step {} has the wrong tensors",
                  index);
  auto *values = static_cast<float *>(result.data);
  for (int64_t element = 0; element < count; ++element)
    values[element] = compute(step.opcode, lhs[element], rhs[element]);
  return {};
}

namespace {
class RuntimeHalf final : public Backend {
public:
  const char *getName() const override { return kBackendName; }

  /// A real backend also looks for its device here, and says Unsupported.
  Status checkAvailable(Span<const uint8_t> blob) const override {
    bool isValid = blob.size() % sizeof(Step) == 0;
    for (const Step &step : getSteps(blob))
      isValid &= step.opcode <= Opcode::Max;
    return isValid ? Status()
                   : Status(StatusCode::InvalidFile, "the steps are damaged");
  }

  DelegateNeeds getNeeds(Span<const uint8_t>) const override {
    return {sizeof(Span<const Step>), /*scratchBytes=*/0, /*entryCount=*/1};
  }

  Status init(const DelegateSource &source, void *instance) const override {
    new (instance) Span<const Step>(getSteps(source.blob));
    return {};
  }

  Status execute(void *instance, const DelegateCall &call) const override {
    auto steps = *static_cast<Span<const Step> *>(instance);
    if (call.outputs.size() != steps.size())
      return Status(StatusCode::InvalidFile,
                    "expected an output for each step");
    for (size_t index = 0; index < steps.size(); ++index)
      PRECAST_RETURN_IF_ERROR(runStep(steps[index], index, call));
    return {};
  }

  void destroy(void *) const override {}
};
} // namespace

const Backend &getRuntimeHalf() {
  static constexpr RuntimeHalf backend;
  return backend;
}

} // namespace example
