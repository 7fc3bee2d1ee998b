#ifndef PRECAST_COMPILER_INSPECT_INSPECT_H
#define PRECAST_COMPILER_INSPECT_INSPECT_H

#include "llvm/Support/Error.h"
#include "llvm/Support/JSON.h"

namespace mlir::precast {

/// Loads and verifies a program, and describes it as `precast inspect --json`
/// does. docs/command-line.md lists the keys.
llvm::Expected<llvm::json::Object> describeProgram(const std::string &path);
/// The same for files that were just written, whose weights are not read.
llvm::Expected<llvm::json::Object>
describeProgram(const std::string &path, const std::string &weightsPath);

/// These print such a description for a person: in a few lines, and in full.
void printSummary(const llvm::json::Object &program, llvm::raw_ostream &stream);
void printDetails(const llvm::json::Object &program, llvm::raw_ostream &stream);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_INSPECT_INSPECT_H
