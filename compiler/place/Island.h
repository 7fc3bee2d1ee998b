#ifndef PRECAST_COMPILER_PLACE_ISLAND_H
#define PRECAST_COMPILER_PLACE_ISLAND_H

#include "compiler/place/Estimator.h"

namespace mlir::precast {

/// Splits `ops` into those that values connect, keeping their order. Two ops
/// that read one value are connected too, as it would be transferred once.
std::vector<SmallVector<Operation *>> groupConnected(ArrayRef<Operation *> ops);

/// Ops of one partition, and the bytes that enter and leave them.
class Island {
public:
  /// `ops` are in an order in which they can run.
  Island(ArrayRef<Operation *> ops, const Estimator &estimator);

  int64_t getTransferredBytes() const { return transferredBytes; }

  /// Is told the ops that went, and the transferred bytes while they were here.
  using Listener = function_ref<void(ArrayRef<Operation *>, int64_t)>;

  /// Gives up ops at the edges that only move or convert data and are not
  /// pinned, wherever fewer bytes are transferred without them.
  void shedFringes(Listener listener);

private:
  struct Uses {
    unsigned inside = 0;
    /// Counted only for the values that are made here.
    unsigned all = 0;
  };

  enum class Edge { Entry, Exit };

  int64_t getTransferredBytes(Value value) const;
  void setInside(Operation *op, bool isInside);
  /// From the outside in.
  SmallVector<Operation *> findFringe(Edge edge) const;
  void shedBestPart(ArrayRef<Operation *> fringe, Listener listener);

  ArrayRef<Operation *> ops;
  const Estimator &estimator;
  DenseSet<Operation *> inside;
  DenseMap<Value, Uses> uses;
  int64_t transferredBytes = 0;
};

} // namespace mlir::precast

#endif // PRECAST_COMPILER_PLACE_ISLAND_H
