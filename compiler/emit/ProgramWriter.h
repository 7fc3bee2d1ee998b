#ifndef PRECAST_COMPILER_EMIT_PROGRAMWRITER_H
#define PRECAST_COMPILER_EMIT_PROGRAMWRITER_H

#include "compiler/emit/WeightsWriter.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::precast {

/// Writes a planned module as a program file, and finishes its weights. A
/// linked one is for an object file.
LogicalResult writeProgram(ModuleOp module, raw_ostream &stream,
                           WeightsWriter &weights, bool isLinked);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_EMIT_PROGRAMWRITER_H
