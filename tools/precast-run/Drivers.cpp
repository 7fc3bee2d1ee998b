#include "tools/precast-run/Drivers.h"

#include "runtime/backends/qnn/Socs.h"
#include "runtime/core/SchemaViews.h"

#include <cstdio>

namespace precast::run {

using namespace runtime;

static Result<Runner> start(const Module::SharedProgram &program,
                            const Options &options, qnn::Driver driver,
                            qnn::TensorDump *dump, const char *reason = "") {
  ModuleOptions chosen;
  chosen.threads = options.threads;
  chosen.allowMachineCode = !options.refuseMachineCode;
  chosen.limits = options.limits;
  chosen.qnn.driver = driver;
  chosen.qnn.libraries = options.qnnLibraries;
  chosen.qnn.soc = options.qnnSoc;
  chosen.qnn.performanceMode = options.qnnPerformanceMode;
  chosen.qnn.dump = dump;
  Result<Module> module = Module::create(program, chosen);
  PRECAST_RETURN_IF_ERROR(module.status());
  return Runner{std::move(*module), driver, reason};
}

bool mayUseHtp(const Program &program, const Options &options) {
  const Tables<schema::Delegate> *delegates = program.getSchema().delegates();
  for (uint32_t index = 0; index < getSize(delegates); ++index)
    if (toView(delegates->Get(index)->backend()) == qnn::kBackendName)
      return options.qnnDriver != qnn::Driver::Simulator;
  return false;
}

/// A user who names a driver does not want the alternative in its place.
static Status checkLoaded(const Module &module) {
  for (const DelegateInfo &delegate : module.getDelegates())
    if (delegate.backend == qnn::kBackendName && !delegate.isLoaded)
      return Status(StatusCode::Unsupported, "{}", delegate.reason);
  return {};
}

Result<Runner> startRunner(const Module::SharedProgram &program,
                           const Options &options, qnn::TensorDump *dump) {
  Result<Runner> runner = start(
      program, options, options.qnnDriver.value_or(qnn::Driver::Htp), dump);
  if (runner.ok() && options.qnnDriver)
    PRECAST_RETURN_IF_ERROR(checkLoaded(runner->module));
  if (runner.ok() || options.qnnDriver || !mayUseHtp(program->get(), options) ||
      runner.status().code() == StatusCode::InvalidFile)
    return runner;
  return start(program, options, qnn::Driver::Simulator, dump,
               runner.status().message());
}

DriverReport::DriverReport(const Runner &runner, const Method &method)
    : delegates(runner.module.getDelegates()), reason(runner.reason) {
  for (const schema::Instruction *instruction :
       *method.getSchema().instructions()) {
    const schema::Call *call = instruction->operation_as_Call();
    if (!call || call->delegate() < 0)
      continue;
    const DelegateInfo &delegate = delegates[call->delegate()];
    if (delegate.backend != qnn::kBackendName)
      continue;
    if (!delegate.isLoaded) {
      driver = "cpu";
      reason = delegate.reason;
      return;
    }
    driver = runner.driver == qnn::Driver::Htp ? "htp" : "sim";
  }
}

void DriverReport::printNote() const {
  if (driver.empty())
    return;
  const char *what = "the qnn partitions ran on the NPU";
  if (driver == "cpu")
    what = "the program's cpu alternative ran for qnn partitions that could "
           "not load";
  else if (driver == "sim")
    what = "the qnn partitions ran on the simulator, not on an NPU";
  else if (qnn::kHtpIsEmulated)
    what =
        "the qnn partitions ran on Qualcomm's HTP emulator, whose speed says "
        "nothing of a device's";
  std::fprintf(stderr, "note: %s%s%s\n", what, reason.empty() ? "" : ": ",
               reason.c_str());
}

static std::string formatDelegate(const DelegateInfo &delegate) {
  json::Members members = {{"backend", json::formatString(delegate.backend)},
                           {"optional", delegate.isOptional ? "true" : "false"},
                           {"loaded", delegate.isLoaded ? "true" : "false"}};
  if (!delegate.isLoaded)
    members.emplace_back("reason", json::formatString(delegate.reason));
  return json::formatObject(members);
}

void DriverReport::addTo(json::Members &members) const {
  if (!driver.empty())
    members.emplace_back("qnn_driver", json::formatString(driver));
  if (!driver.empty() && !reason.empty())
    members.emplace_back("qnn_reason", json::formatString(reason));
  if (driver == "htp")
    members.emplace_back(
        "qnn_device",
        json::formatString(qnn::kHtpIsEmulated ? "emulator" : "npu"));
  std::vector<std::string> formatted;
  formatted.reserve(delegates.size());
  for (const DelegateInfo &delegate : delegates)
    formatted.push_back(formatDelegate(delegate));
  members.emplace_back("delegates", json::formatArray(formatted));
}

} // namespace precast::run
