#ifndef PRECAST_COMPILER_EMIT_HEADERWRITER_H
#define PRECAST_COMPILER_EMIT_HEADERWRITER_H

#include "compiler/emit/Emit.h"

namespace mlir::precast {

constexpr llvm::StringLiteral kHeaderTitle =
    "/* A model compiled by Precast. Link its object file and the runtime. */";

/// Writes the C header that goes with an object, from the program's
/// description.
void writeHeader(const llvm::json::Object &program,
                 const ObjectOptions &options, raw_ostream &stream);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_EMIT_HEADERWRITER_H
