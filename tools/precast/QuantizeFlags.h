#ifndef PRECAST_TOOLS_PRECAST_QUANTIZEFLAGS_H
#define PRECAST_TOOLS_PRECAST_QUANTIZEFLAGS_H

#include "compiler/quantize/Options.h"

#include <CLI/CLI.hpp>

namespace mlir::precast {

void declareQuantizeFlags(CLI::App &command, QuantizeOptions &options);

/// After parsing: fills in what the flags imply, and throws if they clash.
void completeQuantizeFlags(const CLI::App &command, QuantizeOptions &options);

} // namespace mlir::precast

#endif // PRECAST_TOOLS_PRECAST_QUANTIZEFLAGS_H
