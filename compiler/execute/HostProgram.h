#ifndef PRECAST_COMPILER_EXECUTE_HOSTPROGRAM_H
#define PRECAST_COMPILER_EXECUTE_HOSTPROGRAM_H

#include "mlir/IR/BuiltinOps.h"
#include "runtime/extensions/Module.h"

namespace mlir::precast {

/// Compiles a simplified `graph` module for this machine, whatever backends it
/// names, and loads it to run on all cores. The module is changed. Null after
/// an error has been reported.
std::unique_ptr<::precast::runtime::Module> compileForHost(ModuleOp module);

/// For all cores, and the simulator.
::precast::runtime::ModuleOptions getHostOptions();

/// The dialects that a pass must depend on to call `compileForHost`.
void addHostCompilationDialects(DialectRegistry &registry);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_EXECUTE_HOSTPROGRAM_H
