#ifndef PRECAST_COMPILER_BACKENDS_CPU_TARGET_H
#define PRECAST_COMPILER_BACKENDS_CPU_TARGET_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::precast::cpu {

/// How a register tile multiplies 8-bit values. Each kind says what its
/// operands look like, and all of them are exact.
struct IntegerDot {
  /// How many neighbouring products one instruction sums into an i32 lane.
  int64_t depth;
  /// The width to which activations, less their zero point, and weights are
  /// extended.
  unsigned operandBits;
  /// The LLVM intrinsic that forms the sums. Empty for a plain multiply.
  StringRef intrinsic;
  /// Registers that it needs beside the operands and accumulators.
  int64_t temporaries;
};

/// Every target has this.
inline constexpr IntegerDot kPlainMultiply = {
    /*depth=*/1, /*operandBits=*/32, /*intrinsic=*/"", /*temporaries=*/3};

/// All that the kernel generators know of a CPU.
struct Target {
  bool has(StringRef feature) const {
    return llvm::is_contained(features, feature);
  }
  int64_t getLanes() const { return vectorBytes / 4; }

  StringRef name;
  /// As the runtime names it.
  StringRef architecture;
  StringRef triple;
  /// The CPU whose timing LLVM schedules for.
  StringRef tuning;
  /// The code uses no extension beyond these, and the runtime checks for each.
  SmallVector<StringRef> features;
  int64_t vectorBytes;
  int64_t vectorRegisters;
  IntegerDot integerDot;
  /// A cautious figure for the cache that a core has to itself.
  int64_t cacheBytes;
};

/// In ascending order of speed for each architecture.
ArrayRef<Target> getTargets();

/// Null if there is none. "host" is the best that this machine can run.
const Target *findTarget(StringRef name);

/// The target of the module's cpu backend, or null after an error.
const Target *getTarget(ModuleOp module);

} // namespace mlir::precast::cpu

#endif // PRECAST_COMPILER_BACKENDS_CPU_TARGET_H
