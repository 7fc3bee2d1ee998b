#ifndef PRECAST_DIALECTS_PROGRAM_PROGRAMOPS_H
#define PRECAST_DIALECTS_PROGRAM_PROGRAMOPS_H

#include "dialects/graph/GraphOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"

#include "dialects/program/ProgramEnums.h.inc"

#define GET_ATTRDEF_CLASSES
#include "dialects/program/ProgramAttrs.h.inc"

#include "dialects/program/ProgramDialect.h.inc"

#define GET_TYPEDEF_CLASSES
#include "dialects/program/ProgramTypes.h.inc"

#define GET_OP_CLASSES
#include "dialects/program/ProgramOps.h.inc"

namespace mlir::precast::program {

/// The buffer that owns the memory of `buffer`, which may be a view.
Value getOwner(Value buffer);

} // namespace mlir::precast::program

#endif // PRECAST_DIALECTS_PROGRAM_PROGRAMOPS_H
