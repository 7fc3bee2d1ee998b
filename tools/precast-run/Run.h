#ifndef PRECAST_TOOLS_PRECAST_RUN_RUN_H
#define PRECAST_TOOLS_PRECAST_RUN_RUN_H

#include "runtime/extensions/ModuleOptions.h"

#include <string>
#include <vector>

namespace precast::run {

struct Options {
  std::string program;
  std::optional<std::string> method;
  std::optional<std::string> inputs;
  std::optional<std::string> outputs;
  std::optional<std::string> trace;
  uint32_t threads = 1;
  bool skipWeightsHash = false;
  bool refuseMachineCode = false;
  runtime::Limits limits;
  std::optional<runtime::qnn::Driver> qnnDriver;
  std::string qnnLibraries;
  std::string qnnSoc;
  runtime::qnn::PerformanceMode qnnPerformanceMode = {};
  std::optional<std::string> qnnDump;
  std::vector<std::string> qnnDumpPatterns;
  /// Zero for no benchmark.
  uint32_t benchRuns = 0;
  bool profile = false;
  bool json = false;
  bool stacked = false;
};

/// Does all that the command line asks, and reports on standard output.
runtime::Status runProgram(const Options &options);

} // namespace precast::run

#endif // PRECAST_TOOLS_PRECAST_RUN_RUN_H
