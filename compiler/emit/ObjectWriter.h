#ifndef PRECAST_COMPILER_EMIT_OBJECTWRITER_H
#define PRECAST_COMPILER_EMIT_OBJECTWRITER_H

#include "compiler/emit/Emit.h"

namespace mlir::precast {

/// Wraps the files of a program that was written as linked in an ELF, Mach-O or
/// COFF object. If it holds machine code, the whole program lies among the
/// application's code, and so needs no relocation and no mapping.
LogicalResult writeObject(ModuleOp module, StringRef programPath,
                          StringRef weightsPath, const ObjectOptions &options,
                          llvm::raw_pwrite_stream &stream);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_EMIT_OBJECTWRITER_H
