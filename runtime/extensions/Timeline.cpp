#include "runtime/extensions/Timeline.h"

#include "runtime/core/SchemaViews.h"

#include <chrono>

namespace precast::runtime {
namespace {

class Recorder final : public Observer {
public:
  explicit Recorder(size_t expectedSteps) {
    steps.reserve(expectedSteps);
    start = Clock::now();
  }

  void enterInstruction(uint32_t position) override {
    steps.push_back({position, endStep(), 0});
  }

  std::vector<Step> finish() {
    endStep();
    return std::move(steps);
  }

private:
  using Clock = std::chrono::steady_clock;

  double endStep() {
    double now =
        std::chrono::duration<double, std::milli>(Clock::now() - start).count();
    if (!steps.empty())
      steps.back().durationMs = now - steps.back().startMs;
    return now;
  }

  std::vector<Step> steps;
  Clock::time_point start;
};

} // namespace

Result<std::vector<Step>> recordTimeline(Session &session,
                                         const Method &method) {
  Recorder recorder(method.getSchema().instructions()->size());
  PRECAST_RETURN_IF_ERROR(session.run(method, &recorder));
  return recorder.finish();
}

InstructionInfo describeInstruction(const Program &program,
                                    const Method &method, uint32_t position) {
  const schema::Instruction &instruction =
      *method.getSchema().instructions()->Get(position);
  std::string_view source =
      instruction.source() ? toView(instruction.source()) : "";
  const schema::Call *call = instruction.operation_as_Call();
  if (!call)
    return {source, "runtime",
            instruction.operation_as_Compute() ? "compute"
            : instruction.operation_as_Check() ? "check"
                                               : "branch"};
  const schema::Program &tables = program.getSchema();
  if (call->delegate() < 0)
    return {source, "portable", toView(tables.kernels()->Get(call->entry()))};
  return {source, toView(tables.delegates()->Get(call->delegate())->backend()),
          ""};
}

} // namespace precast::runtime
