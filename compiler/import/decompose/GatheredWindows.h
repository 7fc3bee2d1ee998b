// Convolutions and pools of f64, for which `graph` has no such ops. They gather
// every window, and take what their namesakes in Windows.h take.

#ifndef PRECAST_COMPILER_IMPORT_DECOMPOSE_GATHEREDWINDOWS_H
#define PRECAST_COMPILER_IMPORT_DECOMPOSE_GATHEREDWINDOWS_H

#include "compiler/import/decompose/Expr.h"
#include "compiler/import/decompose/Windows.h"

namespace mlir::precast {

Expr buildGatheredConv(Expr x, Value filter, Value bias,
                       const WindowOptions &window, int64_t groups);
Expr buildGatheredMaxPool(Expr x, const WindowOptions &window);
Expr buildGatheredAveragePool(Expr x, const WindowOptions &window,
                              bool countPads);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_IMPORT_DECOMPOSE_GATHEREDWINDOWS_H
