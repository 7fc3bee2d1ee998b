#ifndef PRECAST_COMPILER_IMPORT_TORCH_CUT_H
#define PRECAST_COMPILER_IMPORT_TORCH_CUT_H

#include "compiler/import/torch/Schema.h"
#include "llvm/ADT/StringSet.h"

namespace mlir::precast::torch {

/// The nodes that `tensors` depend on, in order. Adds the names of all that
/// those nodes read to `needed`.
FailureOr<std::vector<Json>> cutNodes(ArrayRef<Json> nodes,
                                      ArrayRef<std::string> tensors,
                                      llvm::StringSet<> &needed, Location loc);

} // namespace mlir::precast::torch

#endif // PRECAST_COMPILER_IMPORT_TORCH_CUT_H
