#ifndef PRECAST_TOOLS_PRECAST_MODELFLAGS_H
#define PRECAST_TOOLS_PRECAST_MODELFLAGS_H

#include "compiler/import/ModelOptions.h"

#include <CLI/CLI.hpp>

namespace mlir::precast {

/// Declares MODEL, and the flags that say how to import it.
void declareModelFlags(CLI::App &command, ModelOptions &options,
                       bool takesSeveral);

/// Splits "METHOD=PATH". Any other text, and the name of a file that exists, is
/// a path with no method.
ModelFile splitMethod(const std::string &argument);

} // namespace mlir::precast

#endif // PRECAST_TOOLS_PRECAST_MODELFLAGS_H
