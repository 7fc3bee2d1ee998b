#ifndef PRECAST_COMPILER_PIPELINE_REGISTRATION_H
#define PRECAST_COMPILER_PIPELINE_REGISTRATION_H

#include "compiler/support/Diagnostics.h"
#include "mlir/IR/DialectRegistry.h"

namespace mlir::precast {

/// Registers the bundled backends, every pass, and the stages' pipelines.
/// Only the first call does anything.
void registerCompiler();

/// Adds the dialects of every stage and registered backend.
void addDialects(DialectRegistry &registry);

/// A context with all of that, whose diagnostics are printed for a user.
struct UserContext {
  explicit UserContext(raw_ostream &diagnostics);

  MLIRContext context;
  UserDiagnosticHandler handler;
};

} // namespace mlir::precast

#endif // PRECAST_COMPILER_PIPELINE_REGISTRATION_H
