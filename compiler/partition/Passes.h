#ifndef PRECAST_COMPILER_PARTITION_PASSES_H
#define PRECAST_COMPILER_PARTITION_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::precast {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "compiler/partition/Passes.h.inc"

/// With a `requiredBackend`, an op that it declines is an error.
void buildPartitionPipeline(OpPassManager &passes,
                            StringRef requiredBackend = "");

} // namespace mlir::precast

#endif // PRECAST_COMPILER_PARTITION_PASSES_H
