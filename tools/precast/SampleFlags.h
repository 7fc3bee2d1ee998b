#ifndef PRECAST_TOOLS_PRECAST_SAMPLEFLAGS_H
#define PRECAST_TOOLS_PRECAST_SAMPLEFLAGS_H

#include "compiler/samples/SampleOptions.h"

#include <CLI/CLI.hpp>

namespace mlir::precast {

/// Declares `pathFlag`, which it returns, and the flags that say how to read
/// what is there.
CLI::Option *declareSampleFlags(CLI::App &command, const std::string &pathFlag,
                                SampleOptions &options);

} // namespace mlir::precast

#endif // PRECAST_TOOLS_PRECAST_SAMPLEFLAGS_H
