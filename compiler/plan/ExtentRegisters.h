#ifndef PRECAST_COMPILER_PLAN_EXTENTREGISTERS_H
#define PRECAST_COMPILER_PLAN_EXTENTREGISTERS_H

#include "dialects/graph/GraphOps.h"
#include "dialects/program/ProgramOps.h"
#include "llvm/ADT/StringMap.h"

namespace mlir::precast {

/// Computes extents as scalars, each once, where its builder is. A copy knows
/// what was computed before it, so each branch takes one of its own.
class ExtentRegisters {
public:
  explicit ExtentRegisters(OpBuilder &builder) : builder(&builder) {}

  /// Whether each of its symbols has a value, as `get` needs.
  bool knows(const graph::Extent &extent) const;
  Value get(const graph::Extent &extent);
  /// For each extent that varies.
  SmallVector<Value> getVarying(const graph::Extents &extents);

  /// Whether `extent` is known, or follows from its value by solving for one
  /// symbol.
  bool canMatch(const graph::Extent &extent) const;
  /// Gives such a symbol its value, and then says whether `actual` is `extent`,
  /// and that symbol within its bounds. Null if that is certain.
  Value match(const graph::Extent &extent, Value actual);

  /// A null `lhs` gives `rhs`, and the reverse.
  Value compute(program::Operator kind, Value lhs, Value rhs) const;

private:
  Value computeFactor(const graph::Extent::Factor &factor);

  OpBuilder *builder;
  /// By the exact text of an extent.
  llvm::StringMap<Value> known;
};

} // namespace mlir::precast

#endif // PRECAST_COMPILER_PLAN_EXTENTREGISTERS_H
