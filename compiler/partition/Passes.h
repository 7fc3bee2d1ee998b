#ifndef PRECAST_COMPILER_PARTITION_PASSES_H
#define PRECAST_COMPILER_PARTITION_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::precast {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "compiler/partition/Passes.h.inc"

/// With a `requiredBackend`, an op that it declines is an error.
void buildFinalPlacementPipeline(OpPassManager &passes,
                                 StringRef requiredBackend = "");

/// Forms the partitions of ops whose placement is final.
void buildGroupingPipeline(OpPassManager &passes);

/// The one and then the other.
void buildPartitionPipeline(OpPassManager &passes);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_PARTITION_PASSES_H
