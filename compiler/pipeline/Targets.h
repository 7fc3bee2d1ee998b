// What a target means for the files that a compile writes.

#ifndef PRECAST_COMPILER_PIPELINE_TARGETS_H
#define PRECAST_COMPILER_PIPELINE_TARGETS_H

#include "compiler/emit/Emit.h"
#include "compiler/pipeline/Compile.h"

namespace mlir::precast {

/// Whether it asks for no machine code.
bool isPortable(StringRef target);

FailureOr<EmitOptions> getEmitOptions(const CompileOptions &options,
                                      Location loc);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_PIPELINE_TARGETS_H
