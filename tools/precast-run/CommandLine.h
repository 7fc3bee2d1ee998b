// How the tools that need only the runtime start, fail and exit.

#ifndef PRECAST_TOOLS_PRECAST_RUN_COMMANDLINE_H
#define PRECAST_TOOLS_PRECAST_RUN_COMMANDLINE_H

#include "runtime/core/Result.h"
#include "tools/precast-run/Usage.h"

#include <CLI/CLI.hpp>
#include <cstdio>

namespace precast::run {

/// Parses the arguments, calls `command` for a Status, and gives the exit
/// status.
template <typename Command>
int runCommand(CLI::App &app, int argc, char **argv, Command command) {
  auto refuse = [](const char *message) {
    std::fprintf(stderr, "error: %s\n", message);
    return kRefused;
  };
  ignoreWriteSignals();
  addVersionFlag(app);
  try {
    app.parse(argc, argv);
    if (runtime::Status status = command(); !status.ok())
      return refuse(status.message());
  } catch (const CLI::Success &request) {
    return app.exit(request);
  } catch (const CLI::ParseError &error) {
    refuse(explainUsage(app, error, argc, argv).c_str());
    return kWrongUsage;
  } catch (const std::bad_alloc &) {
    return refuse("out of memory");
  }
  if (std::fflush(stdout) != 0 || std::ferror(stdout))
    return refuse("cannot write to standard output");
  return 0;
}

} // namespace precast::run

#endif // PRECAST_TOOLS_PRECAST_RUN_COMMANDLINE_H
