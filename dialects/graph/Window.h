#ifndef PRECAST_DIALECTS_GRAPH_WINDOW_H
#define PRECAST_DIALECTS_GRAPH_WINDOW_H

#include "dialects/graph/Types.h"
#include "mlir/IR/Location.h"

namespace mlir::precast::graph {

/// How a convolution or pool slides, with an entry for each spatial axis.
struct Window {
  /// From an op or its adaptor.
  template <typename Op>
  static Window ofConv(Op op) {
    return {getShape(op.getFilter()).drop_back(2), op.getStrides(),
            op.getDilations(), op.getPadsBefore(), op.getPadsAfter()};
  }
  template <typename Op>
  static Window ofPool(Op op) {
    return {op.getSize(),       op.getStrides(),   op.getDilations(),
            op.getPadsBefore(), op.getPadsAfter(), op.getCeilMode()};
  }

  /// The distance from the first tap to just past the last.
  int64_t getSpan(size_t axis) const {
    return (size[axis] - 1) * dilations[axis] + 1;
  }

  /// The shape that results from a channels-last input, with its channels.
  FailureOr<Extents> inferShape(const Extents &input,
                                std::optional<Location> loc) const;

  /// Appends all but `size`, as the portable kernels take it.
  void appendTo(SmallVectorImpl<int64_t> &ints) const;

  ArrayRef<int64_t> size;
  ArrayRef<int64_t> strides;
  ArrayRef<int64_t> dilations;
  ArrayRef<int64_t> padsBefore;
  ArrayRef<int64_t> padsAfter;
  bool ceilMode = false;
};

} // namespace mlir::precast::graph

#endif // PRECAST_DIALECTS_GRAPH_WINDOW_H
