#ifndef PRECAST_COMPILER_IMPORT_TORCH_NODEIMPORTER_H
#define PRECAST_COMPILER_IMPORT_TORCH_NODEIMPORTER_H

#include "compiler/import/torch/Scope.h"

namespace mlir::precast::torch {

/// Converts the nodes of a graph whose inputs are in `scope`. All unsupported
/// ops are reported together, before anything else.
LogicalResult importNodes(Json graph, Scope &scope, OpBuilder &builder);

} // namespace mlir::precast::torch

#endif // PRECAST_COMPILER_IMPORT_TORCH_NODEIMPORTER_H
