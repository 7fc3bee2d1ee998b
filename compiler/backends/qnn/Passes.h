#ifndef PRECAST_COMPILER_BACKENDS_QNN_PASSES_H
#define PRECAST_COMPILER_BACKENDS_QNN_PASSES_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::precast::qnn {

constexpr StringLiteral kBackendName = "qnn";

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "compiler/backends/qnn/Passes.h.inc"

/// Makes "qnn" a backend that a module can name.
void registerBackend();

} // namespace mlir::precast::qnn

#endif // PRECAST_COMPILER_BACKENDS_QNN_PASSES_H
