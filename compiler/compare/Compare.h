// `precast compare` as one call. Nothing here needs MLIR's headers.

#ifndef PRECAST_COMPILER_COMPARE_COMPARE_H
#define PRECAST_COMPILER_COMPARE_COMPARE_H

#include "compiler/import/ModelOptions.h"
#include "compiler/samples/SampleOptions.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/LogicalResult.h"

namespace mlir::precast {

struct CompareOptions {
  /// One of the models, as it was compiled. Its `dims` choose a variant, and
  /// without them the program's greatest inputs do.
  ModelOptions models;
  std::string program;
  SampleOptions samples;
};

/// Prints any errors to `diagnostics`. docs/command-line.md lists the keys.
llvm::FailureOr<llvm::json::Object> compare(const CompareOptions &options,
                                            llvm::raw_ostream &diagnostics);

/// Prints such a report as tables.
void printComparison(const llvm::json::Object &report,
                     llvm::raw_ostream &stream);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_COMPARE_COMPARE_H
