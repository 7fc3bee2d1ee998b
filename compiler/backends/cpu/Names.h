// The names by which the passes of this backend find each other's work.

#ifndef PRECAST_COMPILER_BACKENDS_CPU_NAMES_H
#define PRECAST_COMPILER_BACKENDS_CPU_NAMES_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/StringRef.h"

namespace mlir::precast::cpu {

/// Also the symbol of the module of kernels, and then of the delegate.
constexpr StringLiteral kBackendName = "cpu";

/// Each target has a module of kernels, with the same entry points.
inline std::string getKernelModuleName(size_t target) {
  return kBackendName.str() + (target == 0 ? "" : std::to_string(target));
}

/// On a kernel: its number of work items, and its scratch for each worker.
constexpr StringLiteral kItemsAttrName = "cpu.items";
constexpr StringLiteral kScratchAttrName = "cpu.scratch_bytes";
/// For each buffer argument, its place among a call's buffers, some of which
/// may be for other targets. Without it, they are in order.
constexpr StringLiteral kSlotsAttrName = "cpu.slots";
/// For each argument after the scratch, its place among a call's scalars.
constexpr StringLiteral kScalarSlotsAttrName = "cpu.scalar_slots";
/// The buffer arguments that may be the same memory.
constexpr StringLiteral kSharedAttrName = "cpu.shared";

} // namespace mlir::precast::cpu

#endif // PRECAST_COMPILER_BACKENDS_CPU_NAMES_H
