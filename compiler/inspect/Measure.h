#ifndef PRECAST_COMPILER_INSPECT_MEASURE_H
#define PRECAST_COMPILER_INSPECT_MEASURE_H

#include "runtime/core/Session.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringRef.h"

namespace mlir::precast {

/// The memory of a session with one thread, and with this machine's pointers,
/// than which no target's are wider. It leaves out the delegates of backends
/// that this tool does not have, and adds their names to `unknown`.
::precast::runtime::Result<::precast::runtime::MemoryNeeds>
measureSession(const ::precast::runtime::Program &program,
               llvm::SetVector<llvm::StringRef> &unknown);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_INSPECT_MEASURE_H
