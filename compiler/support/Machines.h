// LLVM's code generators.

#ifndef PRECAST_COMPILER_SUPPORT_MACHINES_H
#define PRECAST_COMPILER_SUPPORT_MACHINES_H

#include "mlir/IR/Location.h"
#include "llvm/Target/TargetMachine.h"

namespace mlir::precast {

/// For position-independent code on the baseline CPU of `triple`, plus a list
/// such as "+avx,+fma". Null after an error.
std::unique_ptr<llvm::TargetMachine>
createMachine(const llvm::Triple &triple, StringRef features, Location loc);

LogicalResult emitObjectFile(llvm::Module &module, llvm::TargetMachine &machine,
                             llvm::raw_pwrite_stream &stream, Location loc);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_SUPPORT_MACHINES_H
