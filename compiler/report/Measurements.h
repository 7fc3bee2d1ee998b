// Joins what other commands measured to the methods that `describeSteps` has
// described. A file that suits none of them is an error.

#ifndef PRECAST_COMPILER_REPORT_MEASUREMENTS_H
#define PRECAST_COMPILER_REPORT_MEASUREMENTS_H

#include "mlir/IR/Location.h"
#include "llvm/Support/JSON.h"

namespace mlir::precast {

/// Gives each step that ran its `ms`.
LogicalResult addProfile(StringRef path, llvm::json::Array &methods,
                         Location loc);

/// Gives a method its `output_errors`, and each step that was measured its
/// `own` and `accumulated` SQNR.
LogicalResult addComparison(StringRef path, llvm::json::Array &methods,
                            Location loc);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_REPORT_MEASUREMENTS_H
