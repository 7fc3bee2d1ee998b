#ifndef PRECAST_COMPILER_QUANTIZE_RAISEPRECISION_H
#define PRECAST_COMPILER_QUANTIZE_RAISEPRECISION_H

#include "compiler/quantize/NarrowWeights.h"
#include "compiler/quantize/Widths.h"

namespace mlir::precast {

/// Adds the cheapest overrides that it can find with which `method` reaches
/// `options.minSqnr`, and reports them. The recipe's own overrides stand.
LogicalResult raisePrecision(const graph::MethodVariants &method,
                             const NodeNames &names,
                             ArrayRef<NamedBackend> backends,
                             const QuantizeOptions &options, Recipe &recipe,
                             NarrowWeights &narrow);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_QUANTIZE_RAISEPRECISION_H
