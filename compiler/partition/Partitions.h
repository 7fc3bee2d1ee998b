#ifndef PRECAST_COMPILER_PARTITION_PARTITIONS_H
#define PRECAST_COMPILER_PARTITION_PARTITIONS_H

#include "compiler/backends/Backend.h"
#include "dialects/program/ProgramOps.h"

namespace mlir::precast {

struct PartitionReport {
  SmallVector<program::PartitionAttr> partitions;
  SmallVector<program::FallbackAttr> fallbacks;
};

/// Gathers the placed ops of `block`, and of any regions in it, into
/// partitions. What their attributes said of placement moves to `report`.
LogicalResult formPartitions(Block &block, ArrayRef<NamedBackend> backends,
                             PartitionReport &report);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_PARTITION_PARTITIONS_H
