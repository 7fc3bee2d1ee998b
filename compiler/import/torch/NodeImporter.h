#ifndef PRECAST_COMPILER_IMPORT_TORCH_NODEIMPORTER_H
#define PRECAST_COMPILER_IMPORT_TORCH_NODEIMPORTER_H

#include "compiler/import/torch/Scope.h"

namespace mlir::precast::torch {

/// Reports, in one message, all the ops of `nodes` and of their subgraphs that
/// have no converter.
LogicalResult checkSupport(ArrayRef<Json> nodes, Location loc);

/// Converts a supported node whose operands are in `scope`.
LogicalResult importNode(Json json, Scope &scope, OpBuilder &opBuilder);

/// The inputs of the graph that `nodes` write in place, perhaps through views.
llvm::StringSet<> findWrittenInputs(ArrayRef<Json> nodes, const Scope &scope,
                                    graph::Builder &builder);

/// Converts the `Graph` of a higher-order op, and gives its outputs.
FailureOr<SmallVector<Value>> importSubgraph(Json graph, ValueRange arguments,
                                             Symbols &symbols,
                                             graph::Builder &builder);

/// The nodes that `tensors` depend on, in order. Adds the names of all that
/// those nodes read to `needed`.
FailureOr<std::vector<Json>> cutNodes(ArrayRef<Json> nodes,
                                      ArrayRef<std::string> tensors,
                                      llvm::StringSet<> &needed, Location loc);

} // namespace mlir::precast::torch

#endif // PRECAST_COMPILER_IMPORT_TORCH_NODEIMPORTER_H
