#include "runtime/extensions/LoadedProgram.h"
#include "runtime/platform/ThreadPool.h"
#include "tools/precast-run/CommandLine.h"
#include "tools/precast-run/Run.h"

#include <CLI/CLI.hpp>
#include <filesystem>

using precast::run::Options;
namespace qnn = precast::runtime::qnn;

/// Even if it does not exist yet. A device may be named any number of times.
static bool isSameFile(const std::string &path, const std::string &other) {
  namespace fs = std::filesystem;
  std::error_code error;
  auto resolve = [&](const std::string &each) {
    return fs::weakly_canonical(fs::absolute(each, error), error);
  };
  return fs::exists(path, error) ? fs::is_regular_file(path, error) &&
                                       fs::equivalent(path, other, error)
                                 : resolve(path) == resolve(other);
}

static void checkOutputs(const Options &options) {
  using File = std::pair<std::string, std::optional<std::string>>;
  const File files[] = {
      {"the program", options.program},
      {"the weights", precast::runtime::findWeightsPath(options.program)},
      {"--inputs", options.inputs},
      {"--outputs", options.outputs},
      {"--trace", options.trace},
      {"--qnn-dump", options.qnnDump}};
  constexpr size_t kRead = 3;
  for (const File *file = files + kRead; file != std::end(files); ++file)
    for (const File *other = files; file->second && other != file; ++other)
      if (other->second && isSameFile(*file->second, *other->second))
        throw CLI::ValidationError(file->first + " would replace " +
                                   other->first);
}

static void declareQnnOptions(CLI::App &app, Options &options) {
  app.add_option_function<std::string>(
         "--qnn-driver",
         [&](const std::string &name) {
           options.qnnDriver =
               name == "sim" ? qnn::Driver::Simulator : qnn::Driver::Htp;
         },
         "What runs qnn partitions (default: htp if it can, else the program's "
         "cpu alternative, else sim)")
      ->check(CLI::IsMember({"sim", "htp"}))
      ->option_text("sim|htp");
  app.add_option("--qnn-libs", options.qnnLibraries,
                 "Where ONNX Runtime and Qualcomm's libraries are (default: "
                 "PRECAST_QNN_LIBS, else the system's loader)")
      ->option_text("DIR");
  app.add_option(
         "--qnn-soc", options.qnnSoc,
         "This device's SoC, as in SM8650 (default: detected, or on the "
         "emulator the program's first)")
      ->option_text("NAME");
  std::vector<std::string> modes(std::begin(qnn::kPerformanceModes),
                                 std::end(qnn::kPerformanceModes));
  app.add_option_function<std::string>(
         "--qnn-performance-mode",
         [&options, modes](const std::string &name) {
           options.qnnPerformanceMode = static_cast<qnn::PerformanceMode>(
               std::find(modes.begin(), modes.end(), name) - modes.begin());
         },
         "How the NPU trades speed for power, from burst to "
         "extreme_power_saver")
      ->check(CLI::IsMember(modes))
      ->option_text("MODE");
  CLI::Option *dump =
      app.add_option("--qnn-dump", options.qnnDump,
                     "Run on the simulator, and save what its nodes write")
          ->excludes("--bench", "--profile", "--trace", "--stacked")
          ->option_text("OUT.npz");
  app.add_option("--qnn-dump-tensor", options.qnnDumpPatterns,
                 "Dump only the tensors of this name, in which * and ? are "
                 "wildcards; may be repeated")
      ->allow_extra_args(false)
      ->needs(dump)
      ->option_text("PATTERN");
}

static void declareTrust(CLI::App &app, Options &options) {
  app.add_flag("--skip-weights-hash", options.skipWeightsHash,
               "Do not read all the weights to look for damage");
  app.add_flag("--refuse-machine-code", options.refuseMachineCode,
               "Run only a program that is pure data");
  app.add_option("--max-ram", options.limits.maxRamBytes,
                 "Refuse a program that needs more, as in 512MiB (default: all "
                 "that the machine has)")
      ->transform(precast::run::toBytes)
      ->check(CLI::Range(uint64_t(1), uint64_t(INT64_MAX)))
      ->option_text("SIZE");
  app.add_option("--max-loop-trips", options.limits.maxLoopTrips,
                 "Stop a run that loops more often (default: " +
                     std::to_string(options.limits.maxLoopTrips) + ")")
      ->check(CLI::Range(int64_t(1), INT64_MAX))
      ->option_text("N");
}

static void declareOptions(CLI::App &app, Options &options) {
  constexpr int kMaxThreads = precast::runtime::ThreadPool::kMaxWorkers;
  constexpr int kMaxBenchRuns = 100'000'000;

  app.add_option("PROGRAM", options.program,
                 "The .precast file; its .weights file lies beside it")
      ->required();
  app.add_option("--method", options.method,
                 "The method to run (default: the only one, else forward)")
      ->option_text("NAME");
  CLI::Option *inputs = app.add_option("--inputs", options.inputs,
                                       "Arrays keyed by input name, from NumPy "
                                       "or TVM (default: seeded random values)")
                            ->option_text("IN.npz");
  app.add_option("--outputs", options.outputs,
                 "Where to save the outputs: .npz, .npy, or TVM's .params or "
                 ".tensor (default: print a summary)")
      ->option_text("OUT.npz");
  app.add_option("--threads", options.threads, "Threads to use (default: 1)")
      ->check(CLI::Range(1, kMaxThreads))
      ->option_text("N");
  app.add_option("--bench", options.benchRuns, "Warm up, then time RUNS runs")
      ->check(CLI::Range(1, kMaxBenchRuns))
      ->option_text("RUNS");
  app.add_flag("--profile", options.profile,
               "Show the time of each node, and which backend ran it");
  app.add_option("--trace", options.trace,
                 "Save the timeline of one run, as a Chrome trace")
      ->option_text("OUT.json");
  app.add_flag("--json", options.json, "Report as one JSON object");
  app.add_flag("--stacked", options.stacked,
               "Run once for each entry along an extra leading axis of the "
               "inputs, carrying state, and stack the outputs")
      ->needs(inputs);
  declareTrust(app, options);
  declareQnnOptions(app, options);
  app.callback([&] {
    checkOutputs(options);
    if (options.qnnDump && options.qnnDriver == qnn::Driver::Htp)
      throw CLI::ValidationError("--qnn-dump needs the sim driver");
    if (options.qnnDump)
      options.qnnDriver = qnn::Driver::Simulator;
  });
}

int main(int argc, char **argv) {
  CLI::App app("Runs a compiled Precast program.", "precast-run");
  app.footer(R"(Examples:
  precast-run model.precast --inputs in.npz --outputs out.npz
  precast-run model.precast --threads 4 --bench 100 --profile)");
  Options options;
  declareOptions(app, options);
  return precast::run::runCommand(
      app, argc, argv, [&] { return precast::run::runProgram(options); });
}
