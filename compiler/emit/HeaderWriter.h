#ifndef PRECAST_COMPILER_EMIT_HEADERWRITER_H
#define PRECAST_COMPILER_EMIT_HEADERWRITER_H

#include "compiler/emit/Emit.h"

namespace mlir::precast {

/// Writes the C header that goes with an object, from the program's
/// description.
void writeHeader(const llvm::json::Object &program,
                 const ObjectOptions &options, raw_ostream &stream);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_EMIT_HEADERWRITER_H
