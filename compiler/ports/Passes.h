#ifndef PRECAST_COMPILER_PORTS_PASSES_H
#define PRECAST_COMPILER_PORTS_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::precast {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "compiler/ports/Passes.h.inc"

} // namespace mlir::precast

#endif // PRECAST_COMPILER_PORTS_PASSES_H
