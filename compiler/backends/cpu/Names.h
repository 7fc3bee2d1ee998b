// The names by which the passes of this backend find each other's work.

#ifndef PRECAST_COMPILER_BACKENDS_CPU_NAMES_H
#define PRECAST_COMPILER_BACKENDS_CPU_NAMES_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/StringRef.h"

namespace mlir::precast::cpu {

/// Also the symbol of the module of kernels, and then of the delegate.
constexpr StringLiteral kBackendName = "cpu";

/// On a kernel: its number of work items, and its scratch for each worker.
constexpr StringLiteral kItemsAttrName = "cpu.items";
constexpr StringLiteral kScratchAttrName = "cpu.scratch_bytes";

} // namespace mlir::precast::cpu

#endif // PRECAST_COMPILER_BACKENDS_CPU_NAMES_H
