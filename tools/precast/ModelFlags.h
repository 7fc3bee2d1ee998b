#ifndef PRECAST_TOOLS_PRECAST_MODELFLAGS_H
#define PRECAST_TOOLS_PRECAST_MODELFLAGS_H

#include <CLI/CLI.hpp>

namespace mlir::precast {

/// Declares MODEL, --dim and --output, which say what to import.
void declareModelFlags(CLI::App &command, std::string &model,
                       std::map<std::string, int64_t> &dims,
                       std::vector<std::string> &outputTensors);

} // namespace mlir::precast

#endif // PRECAST_TOOLS_PRECAST_MODELFLAGS_H
