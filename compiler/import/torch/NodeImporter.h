#ifndef PRECAST_COMPILER_IMPORT_TORCH_NODEIMPORTER_H
#define PRECAST_COMPILER_IMPORT_TORCH_NODEIMPORTER_H

#include "compiler/import/torch/Scope.h"

namespace mlir::precast::torch {

/// Converts a supported node whose operands are in `scope`.
LogicalResult importNode(Json json, Scope &scope, OpBuilder &opBuilder);

/// The inputs of the graph that `nodes` write in place, perhaps through views.
llvm::StringSet<> findWrittenInputs(ArrayRef<Json> nodes, const Scope &scope,
                                    graph::Builder &builder);

/// Converts the `Graph` of a higher-order op, and gives its outputs.
FailureOr<SmallVector<Value>> importSubgraph(Json graph, ValueRange arguments,
                                             Symbols &symbols,
                                             graph::Builder &builder);

} // namespace mlir::precast::torch

#endif // PRECAST_COMPILER_IMPORT_TORCH_NODEIMPORTER_H
