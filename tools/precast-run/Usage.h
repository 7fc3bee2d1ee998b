// What every tool says about its own command line.

#ifndef PRECAST_TOOLS_PRECAST_RUN_USAGE_H
#define PRECAST_TOOLS_PRECAST_RUN_USAGE_H

#include <CLI/CLI.hpp>

namespace precast::run {

constexpr int kRefused = 1;
constexpr int kWrongUsage = 2;

/// A closed pipe or a file size limit then fails the write, not the process.
void ignoreWriteSignals();

void addVersionFlag(CLI::App &app);

/// Transforms an option such as 1.5MB or 256KiB to its whole bytes.
std::string toBytes(const std::string &size);

/// The message for wrong usage, with what may have been meant.
std::string explainUsage(const CLI::App &app, const CLI::ParseError &error,
                         int argc, char **argv);

} // namespace precast::run

#endif // PRECAST_TOOLS_PRECAST_RUN_USAGE_H
