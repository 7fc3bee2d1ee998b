#ifndef PRECAST_COMPILER_PLACE_COSTMODEL_H
#define PRECAST_COMPILER_PLACE_COSTMODEL_H

#include "compiler/backends/Backend.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::precast {

struct CostOptions {
  Types types;
  /// The width that f32 tensors will have.
  unsigned floatBits;
  /// Whether to leave out only the islands that compute nothing.
  bool ignoresCosts;
};

/// Hands the ops that are not worth their journey to a delegate, which is
/// `backends[index]`, on to the backends after it.
void applyCostModel(func::FuncOp method, ArrayRef<NamedBackend> backends,
                    size_t index, const CostOptions &options);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_PLACE_COSTMODEL_H
