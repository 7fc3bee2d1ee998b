#ifndef PRECAST_COMPILER_BACKENDS_CPU_PASSES_H
#define PRECAST_COMPILER_BACKENDS_CPU_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::precast::cpu {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "compiler/backends/cpu/Passes.h.inc"

/// Makes "cpu" a backend that a module can name.
void registerBackend();

} // namespace mlir::precast::cpu

#endif // PRECAST_COMPILER_BACKENDS_CPU_PASSES_H
