#ifndef PRECAST_COMPILER_PLAN_LIFETIMES_H
#define PRECAST_COMPILER_PLAN_LIFETIMES_H

#include "dialects/program/ProgramOps.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::precast {

/// Positions among all the ops of a method as they are laid out, both included.
struct Lifetime {
  int64_t first;
  int64_t last;
};

/// For each arena buffer, a stretch of the method outside which neither it nor
/// a view of it holds anything. One that is live across a loop's back edge gets
/// the whole loop.
llvm::MapVector<program::AllocOp, Lifetime>
computeLifetimes(program::MethodOp method);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_PLAN_LIFETIMES_H
