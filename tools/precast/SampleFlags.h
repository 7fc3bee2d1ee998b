#ifndef PRECAST_TOOLS_PRECAST_SAMPLEFLAGS_H
#define PRECAST_TOOLS_PRECAST_SAMPLEFLAGS_H

#include "compiler/samples/SampleOptions.h"

#include <CLI/CLI.hpp>

namespace mlir::precast {

inline constexpr char kSamplesHelp[] =
    "Samples: a folder of .npz, .npy or pictures, one stacked array, or a list "
    "of raw files";

/// Declares the flags that say how to read the samples that `path` names.
void declareSampleFlags(CLI::App &command, CLI::Option *path,
                        SampleOptions &options);

} // namespace mlir::precast

#endif // PRECAST_TOOLS_PRECAST_SAMPLEFLAGS_H
