// One scale serves all the channels of an activation, but weights have one for
// each column. So it pays to divide an activation's wide channels by a factor,
// and to multiply the weights that meet them. The model's meaning is unchanged.

#ifndef PRECAST_COMPILER_QUANTIZE_EQUALIZATION_H
#define PRECAST_COMPILER_QUANTIZE_EQUALIZATION_H

#include "compiler/quantize/Widths.h"

namespace mlir::precast {

/// Tensors that must all be divided by the same factors.
struct ChannelGroup {
  SmallVector<Value> tensors;
  /// The layers that make them, and those that read them.
  SmallVector<Layer> sources, sinks;
};

/// The layers whose weights may be changed for their own sake. A change to
/// shared weights would make a copy of them.
SmallVector<Layer> findAdjustableLayers(func::FuncOp method);

/// Cross-layer equalization: the groups that only layers make and read, so
/// that the factors cost nothing at run time.
SmallVector<ChannelGroup> findChannelGroups(func::FuncOp method);

/// Smoothing: each input of layers that scale their tokens. It has no sources,
/// since those layers divide it themselves.
SmallVector<ChannelGroup> findTokenGroups(func::FuncOp method,
                                          const Widths &widths);

/// `intervals` are those of some of the group's tensors. Empty if there are no
/// useful factors.
std::vector<float> chooseFactors(const ChannelGroup &group,
                                 ArrayRef<const ChannelIntervals *> intervals);

/// The name of a layer whose factors its neighbours do not undo, or else empty.
StringRef findUnbalancedLayer(ModuleOp module, const Recipe &recipe,
                              const NodeNames &names);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_QUANTIZE_EQUALIZATION_H
