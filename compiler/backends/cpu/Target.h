#ifndef PRECAST_COMPILER_BACKENDS_CPU_TARGET_H
#define PRECAST_COMPILER_BACKENDS_CPU_TARGET_H

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/Error.h"
#include "llvm/TargetParser/Triple.h"

namespace mlir::precast::cpu {

/// How a register tile multiplies 8-bit values. All the ways are exact.
struct IntegerDot {
  enum class Form : uint8_t {
    /// sums + lhs * rhs, lane by lane.
    Multiply,
    /// sums + intrinsic(lhs, rhs)
    Products,
    /// sums + wideDot(intrinsic(lhs, rhs), 1), through 16 bits. It is only for
    /// weights with `Headroom`.
    ShortProducts,
    /// intrinsic(sums, lhs, rhs)
    Accumulate,
    /// The same, for two rows by two channels.
    Matrix,
  };

  Form form;
  /// How many neighbouring products one instruction sums into an i32 lane.
  int64_t depth;
  /// The width of the operands, which are signed. At 8 bits there is no room to
  /// subtract a zero point.
  unsigned operandBits;
  StringRef intrinsic;
  /// Registers that it needs beside the operands and accumulators.
  int64_t temporaries;

  /// Products for each lane and cycle, roughly. A float has two.
  double speed;

  bool takesUnsignedActivations = false;
};

/// Every target has this.
inline constexpr IntegerDot kPlainMultiply = {IntegerDot::Form::Multiply,
                                              /*depth=*/1,
                                              /*operandBits=*/32,
                                              "",
                                              /*temporaries=*/3,
                                              /*speed=*/1};

/// All that the kernel generators know of a CPU.
struct Tuning {
  llvm::Triple::ArchType architecture;
  /// The features without which this row does not apply.
  SmallVector<StringRef, 2> needs;
  /// The CPU whose timing LLVM schedules for.
  StringRef schedule;
  int64_t vectorBytes;
  int64_t vectorRegisters;
  /// The second is for operands that do not fit the first.
  IntegerDot integerDot, wideDot;
  /// A cautious figure for the cache that a core has to itself.
  int64_t cacheBytes;

  /// Whether a multiply can take one lane of a register for all of its own, so
  /// that one load serves several steps.
  bool multipliesByLane = false;
};

struct Target : Tuning {
  int64_t getLanes() const { return vectorBytes / 4; }
  /// How many elements fill a vector; at least one.
  int64_t getWidth(int64_t elementBytes) const {
    return std::max<int64_t>(vectorBytes / elementBytes, 1);
  }
  bool has(StringRef feature) const {
    return llvm::is_contained(features, feature);
  }
  /// One that sums four products of bytes into each lane, or null.
  const IntegerDot *getByteDot() const;
  /// As the runtime names it.
  StringRef getArchitectureName() const;

  std::string name;
  llvm::Triple triple;
  /// The code uses no extension beyond these, and the runtime checks for each.
  SmallVector<StringRef> features;
  /// Greater is faster, within an architecture.
  size_t rank;
};

/// The names that stand for a triple with features.
SmallVector<StringRef> getTargetNames();

/// From a list with commas, of names, "host", or TRIPLE+FEATURE+FEATURE. The
/// result has the fastest of each architecture first.
llvm::Expected<SmallVector<Target, 1>> parseTargets(StringRef list);

/// That of one target, whether or not code can be generated for it.
llvm::Triple getTriple(StringRef target);

/// The list with "host" replaced by the best name that this machine can run, so
/// that it means the same anywhere.
std::string resolveHost(StringRef list);

/// The targets of the module's cpu backend, or failure after an error.
FailureOr<SmallVector<Target, 1>> getTargets(ModuleOp module);

} // namespace mlir::precast::cpu

#endif // PRECAST_COMPILER_BACKENDS_CPU_TARGET_H
