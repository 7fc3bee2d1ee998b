// `precast compare` as one call. Nothing here needs MLIR's headers.

#ifndef PRECAST_COMPILER_COMPARE_COMPARE_H
#define PRECAST_COMPILER_COMPARE_COMPARE_H

#include "compiler/samples/SampleOptions.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/LogicalResult.h"

#include <map>

namespace mlir::precast {

struct CompareOptions {
  std::string model, program;
  SampleOptions samples;
  /// As for compiling. With no `dims`, the program's inputs give them.
  std::map<std::string, int64_t> dims;
  std::vector<std::string> outputTensors;
};

/// Prints any errors to `diagnostics`. docs/command-line.md lists the keys.
llvm::FailureOr<llvm::json::Object> compare(const CompareOptions &options,
                                            llvm::raw_ostream &diagnostics);

/// Prints such a report as tables.
void printComparison(const llvm::json::Object &report,
                     llvm::raw_ostream &stream);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_COMPARE_COMPARE_H
