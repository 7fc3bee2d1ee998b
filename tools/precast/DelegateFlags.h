#ifndef PRECAST_TOOLS_PRECAST_DELEGATEFLAGS_H
#define PRECAST_TOOLS_PRECAST_DELEGATEFLAGS_H

#include "compiler/pipeline/Compile.h"

#include <CLI/CLI.hpp>

namespace mlir::precast {

void declareDelegateFlags(CLI::App &command, CompileOptions &options);

/// Once all is parsed, gathers the delegate's options. Throws for wrong usage.
void completeDelegateFlags(const CLI::App &command, CompileOptions &options);

} // namespace mlir::precast

#endif // PRECAST_TOOLS_PRECAST_DELEGATEFLAGS_H
