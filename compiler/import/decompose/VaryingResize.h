#ifndef PRECAST_COMPILER_IMPORT_DECOMPOSE_VARYINGRESIZE_H
#define PRECAST_COMPILER_IMPORT_DECOMPOSE_VARYINGRESIZE_H

#include "compiler/import/decompose/Expr.h"
#include "compiler/import/decompose/Resampling.h"

namespace mlir::precast {

/// Resizes one axis by indices and weights that each run computes, for extents
/// whose ratio varies.
Expr buildVaryingResize(Expr input, int64_t axis, const ResizedAxis &target,
                        const ResizeOptions &options);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_IMPORT_DECOMPOSE_VARYINGRESIZE_H
