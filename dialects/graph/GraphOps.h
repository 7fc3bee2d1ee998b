#ifndef PRECAST_DIALECTS_GRAPH_GRAPHOPS_H
#define PRECAST_DIALECTS_GRAPH_GRAPHOPS_H

#include "dialects/graph/KernelInvocation.h"
#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace mlir::precast::graph {

// GraphBase.td describes these traits.
template <typename Op>
struct Pointwise : OpTrait::TraitBase<Op, Pointwise> {};
template <typename Op>
struct KeepsEncoding : OpTrait::TraitBase<Op, KeepsEncoding> {};
template <typename Op>
struct PlainOnly : OpTrait::TraitBase<Op, PlainOnly> {};
template <typename Op>
struct Expandable : OpTrait::TraitBase<Op, Expandable> {};

namespace detail {
LogicalResult verifyKernelOp(Operation *op);
LogicalResult verifyAxis(int64_t axis, const Extents &shape,
                         std::optional<Location> loc);
FailureOr<Extents> inferPointwiseShape(ValueRange operands,
                                       std::optional<Location> loc);
/// Nothing unless the ranks are equal and unequal extents include a 1.
std::optional<Extents> broadcast(const Extents &lhs, const Extents &rhs);
/// The first operand of `op`, if it has the type of the result.
OpFoldResult foldIfSameType(Operation *op);
} // namespace detail

/// The shape of the result of an op that implements shape inference.
FailureOr<Extents> inferResultShape(Operation *op);

bool hasVaryingTypes(Operation *op);

/// The symbols that must have values before `op` can run, some perhaps twice.
SmallVector<Extent, 2> getUsedSymbols(Operation *op);

/// Whether a `graph.sizes` can have this type.
bool holdsSizes(RankedTensorType type);

/// Whether the result of `op`, which may be null, is the bytes of its operand,
/// so that it costs nothing.
bool isView(Operation *op);

/// Whether `value` is a single i1.
bool isCondition(Value value);

/// Whether transposing `shape` moves only axes of extent 1.
bool keepsElementOrder(ArrayRef<int64_t> shape, ArrayRef<int64_t> permutation);

/// The names of the source model's nodes that `loc` stands for.
SmallVector<StringRef> getSourceNames(Location loc);

} // namespace mlir::precast::graph

#include "dialects/graph/GraphDialect.h.inc"
#include "dialects/graph/GraphEnums.h.inc"
#include "dialects/graph/GraphInterfaces.h.inc"

#define GET_ATTRDEF_CLASSES
#include "dialects/graph/GraphAttrs.h.inc"

#define GET_OP_CLASSES
#include "dialects/graph/GraphOps.h.inc"

#endif // PRECAST_DIALECTS_GRAPH_GRAPHOPS_H
