// `precast report` as one call. Nothing here needs MLIR's headers.

#ifndef PRECAST_COMPILER_REPORT_REPORT_H
#define PRECAST_COMPILER_REPORT_REPORT_H

#include "llvm/Support/LogicalResult.h"
#include "llvm/Support/raw_ostream.h"

#include <string>
#include <vector>

namespace mlir::precast {

struct ReportOptions {
  std::string program, output;
  /// What `precast-run --profile --json` and `precast compare --json` printed,
  /// each for one method of the program.
  std::vector<std::string> profiles, comparisons;
};

/// Writes one HTML page that needs nothing else, or prints why not.
llvm::LogicalResult writeReport(const ReportOptions &options,
                                llvm::raw_ostream &diagnostics);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_REPORT_REPORT_H
