#ifndef PRECAST_COMPILER_BACKENDS_CPU_MACHINECODE_H
#define PRECAST_COMPILER_BACKENDS_CPU_MACHINECODE_H

#include "compiler/backends/cpu/Target.h"

namespace mlir::precast::cpu {

/// Optimizes a module in the LLVM dialect and compiles it to an ELF object,
/// together with the helpers that LLVM may call. The format is ELF for every
/// system, as only the linked bytes are kept.
FailureOr<SmallString<0>> compileToObject(ModuleOp kernels,
                                          const Target &target,
                                          ArrayRef<StringRef> entryPoints);

} // namespace mlir::precast::cpu

#endif // PRECAST_COMPILER_BACKENDS_CPU_MACHINECODE_H
