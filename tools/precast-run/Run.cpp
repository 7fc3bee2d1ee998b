#include "tools/precast-run/Run.h"

#include "tools/precast-run/Drivers.h"
#include "tools/precast-run/Dump.h"
#include "tools/precast-run/Methods.h"
#include "tools/precast-run/Outputs.h"
#include "tools/precast-run/Profile.h"
#include "tools/precast-run/Progress.h"
#include "tools/precast-run/Silence.h"
#include "tools/precast-run/TensorFiles.h"

#include <algorithm>
#include <cstdio>

namespace precast::run {
namespace {

using namespace runtime;

/// In milliseconds.
struct Timings {
  double load = 0;
  double weightsHash = 0;
  /// Ascending, and empty without a benchmark.
  std::vector<double> runs;
};

Status runEntry(Module &module, const Method &method, const Arrays &inputs,
                std::optional<int64_t> entry, OutputCollector &collector) {
  Result<std::vector<Value>> values = getValues(method, inputs, entry);
  if (!values.ok())
    return values.status();
  Result<std::vector<Value>> outputs = module.run(method, *values);
  return outputs.ok() ? collector.add(*outputs) : outputs.status();
}

Result<OutputCollector> runAll(Module &module, const Method &method,
                               const Arrays &inputs, bool isStacked,
                               int terminal) {
  if (!isStacked) {
    OutputCollector collector(method, std::nullopt);
    PRECAST_RETURN_IF_ERROR(
        runEntry(module, method, inputs, std::nullopt, collector));
    return collector;
  }
  Result<int64_t> count = countEntries(inputs);
  if (!count.ok())
    return count.status();
  OutputCollector collector(method, *count);
  Progress progress("entries", *count, terminal);
  for (int64_t entry = 0; entry < *count; ++entry) {
    progress.update(entry);
    Status status = runEntry(module, method, inputs, entry, collector);
    if (!status.ok())
      return status.withContext("entry {}", entry);
  }
  return collector;
}

/// Repeats the session's last run. Each starts from fresh state, since a method
/// that fills a cache cannot go on for ever.
Status bench(Session &session, const Method &method, int64_t runs,
             std::vector<double> &times, int terminal) {
  constexpr int64_t kWarmUpRuns = 3;
  Progress progress("runs", runs, terminal);
  for (int64_t run = -kWarmUpRuns; run < runs; ++run) {
    progress.update(std::max<int64_t>(run, 0));
    session.resetState();
    Stopwatch stopwatch;
    PRECAST_RETURN_IF_ERROR(session.run(method));
    if (run >= 0)
      times.push_back(stopwatch.getMilliseconds());
  }
  std::sort(times.begin(), times.end());
  return {};
}

/// Repeats the last run likewise, apart from the benchmark, which must not pay
/// for reading the clock.
Status measureProfile(Session &session, const Options &options,
                      Profile &profile, int terminal) {
  constexpr int64_t kDefaultRuns = 5;
  constexpr int64_t kMaxRuns = 1000;
  int64_t runs = options.benchRuns == 0
                     ? kDefaultRuns
                     : std::min<int64_t>(options.benchRuns, kMaxRuns);
  Progress progress("profiled runs", runs, terminal);
  for (int64_t run = 0; run < runs; ++run) {
    progress.update(run);
    session.resetState();
    PRECAST_RETURN_IF_ERROR(profile.measure(session));
  }
  return {};
}

void printJson(const Options &options, const Runner &runner,
               const Method &method, const Timings &timings,
               const Profile &profile, const Arrays &outputs) {
  json::Members members = {
      {"method", json::formatString(method.getName())},
      {"threads", std::to_string(options.threads)},
      {"session_bytes",
       std::to_string(runner.module.getMemoryNeeds().getTotal())},
      {"load_ms", json::formatNumber(timings.load)},
      {"weights_hash_ms", json::formatNumber(timings.weightsHash)}};
  DriverReport(runner, method).addTo(members);
  if (!timings.runs.empty()) {
    members.emplace_back("runs", std::to_string(timings.runs.size()));
    members.emplace_back("median_ms",
                         json::formatNumber(getMedian(timings.runs)));
    members.emplace_back("min_ms", json::formatNumber(timings.runs.front()));
    members.emplace_back("max_ms", json::formatNumber(timings.runs.back()));
  }
  if (options.profile)
    members.emplace_back("profile", profile.formatJson());
  std::vector<std::string> summaries;
  for (const numpy::Array &output : outputs)
    summaries.push_back(summarizeAsJson(output));
  members.emplace_back("outputs", json::formatArray(summaries));
  std::puts(json::formatObject(members).c_str());
}

void printText(const Options &options, const Timings &timings,
               const Profile &profile, const Arrays &outputs) {
  if (!options.outputs)
    for (const numpy::Array &output : outputs)
      std::puts(summarizeAsText(output).c_str());
  if (options.profile)
    profile.printTable();
  if (timings.runs.empty())
    return;
  std::printf("load: %.3f ms, and %.3f ms to check the weights\n", timings.load,
              timings.weightsHash);
  std::printf(
      "run: median %.3f ms, min %.3f, max %.3f (runs: %zu, threads: %u)\n",
      getMedian(timings.runs), timings.runs.front(), timings.runs.back(),
      timings.runs.size(), options.threads);
}

/// The hash comes before any session, since Qualcomm's libraries would trust a
/// damaged context.
Result<Module::SharedProgram> loadProgram(const Options &options,
                                          Timings &timings) {
  Stopwatch loading;
  Result<LoadedProgram> program = LoadedProgram::fromFile(options.program);
  PRECAST_RETURN_IF_ERROR(program.status());
  timings.load = loading.getMilliseconds();
  Stopwatch hashing;
  if (!options.skipWeightsHash)
    PRECAST_RETURN_IF_ERROR(program->checkWeightsHash());
  timings.weightsHash = hashing.getMilliseconds();
  return {std::make_shared<LoadedProgram>(std::move(*program))};
}

Result<Runner> startSilently(const Module::SharedProgram &program,
                             const Options &options, Dump &dump,
                             Timings &timings) {
  Silence silence(mayUseHtp(program->get(), options));
  Stopwatch starting;
  Result<Runner> runner =
      startRunner(program, options, options.qnnDump ? &dump : nullptr);
  timings.load += starting.getMilliseconds();
  return runner;
}

/// Runs the method for its outputs, and then for its times.
Result<OutputCollector> runSilently(Module &module, const Method &method,
                                    const Arrays &inputs,
                                    const Options &options, Timings &timings,
                                    Profile &profile) {
  Silence silence(mayUseHtp(module.getProgram(), options));
  int terminal = silence.getErrorDescriptor();
  Result<OutputCollector> outputs =
      runAll(module, method, inputs, options.stacked, terminal);
  PRECAST_RETURN_IF_ERROR(outputs.status());
  if (options.benchRuns != 0)
    PRECAST_RETURN_IF_ERROR(bench(module.getSession(), method,
                                  options.benchRuns, timings.runs, terminal));
  if (options.profile || options.trace)
    PRECAST_RETURN_IF_ERROR(
        measureProfile(module.getSession(), options, profile, terminal));
  return outputs;
}

} // namespace

Status runProgram(const Options &options) {
  Timings timings;
  Result<Module::SharedProgram> program = loadProgram(options, timings);
  PRECAST_RETURN_IF_ERROR(program.status());
  Dump dump(options.qnnDumpPatterns);
  Result<Runner> runner = startSilently(*program, options, dump, timings);
  PRECAST_RETURN_IF_ERROR(runner.status());
  if (options.qnnDump)
    PRECAST_RETURN_IF_ERROR(dump.checkPatterns());
  Module &module = runner->module;

  Result<Method> method = chooseMethod(module.getProgram(), options.method);
  if (!method.ok())
    return method.status();
  std::optional<PreparedInputs> prepared;
  Result<Arrays> inputs =
      options.inputs ? readInputs(*options.inputs, *method)
                     : generateInputs(module.getSession(), *method, prepared);
  if (!inputs.ok())
    return inputs.status();
  if (!options.inputs && !inputs->empty())
    std::fputs("note: no --inputs, so running on seeded random values\n",
               stderr);

  Profile profile(module.getProgram(), *method);
  Result<OutputCollector> outputs =
      runSilently(module, *method, *inputs, options, timings, profile);
  if (!outputs.ok())
    return outputs.status();
  if (options.trace)
    PRECAST_RETURN_IF_ERROR(profile.writeTrace(*options.trace));
  if (options.outputs)
    PRECAST_RETURN_IF_ERROR(
        writeTensorFile(*options.outputs, outputs->getArrays()));
  if (options.qnnDump)
    PRECAST_RETURN_IF_ERROR(
        writeTensorFile(*options.qnnDump, dump.getArrays()));

  DriverReport(*runner, *method).printNote();
  if (options.json)
    printJson(options, *runner, *method, timings, profile,
              outputs->getArrays());
  else
    printText(options, timings, profile, outputs->getArrays());
  return {};
}

} // namespace precast::run
