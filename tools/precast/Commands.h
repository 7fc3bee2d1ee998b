#ifndef PRECAST_TOOLS_PRECAST_COMMANDS_H
#define PRECAST_TOOLS_PRECAST_COMMANDS_H

#include "compiler/support/Colors.h"
#include "tools/precast-run/Usage.h"
#include "llvm/Support/JSON.h"

#include <CLI/CLI.hpp>

namespace mlir::precast {

using ::precast::run::kRefused;
using ::precast::run::kWrongUsage;
/// EX_SOFTWARE of sysexits.h.
constexpr int kCrashed = 70;

struct Command {
  CLI::App *parser;
  /// Called once the arguments are parsed. It gives the exit status.
  std::function<int()> run;
};

Command declareCompare(CLI::App &app);
Command declareCompile(CLI::App &app);
Command declareInspect(CLI::App &app);
Command declareOperators(CLI::App &app);
Command declareReport(CLI::App &app);
Command declareTargets(CLI::App &app);

/// Prints an error, and gives `exitStatus`.
inline int fail(int exitStatus, const llvm::Twine &message) {
  printSeverity(llvm::errs(), "error: ", llvm::raw_ostream::RED);
  llvm::errs() << message << '\n';
  return exitStatus;
}

inline void printJson(llvm::json::Object report) {
  llvm::json::OStream(llvm::outs(), /*IndentSize=*/2).value(std::move(report));
  llvm::outs() << '\n';
}

} // namespace mlir::precast

#endif // PRECAST_TOOLS_PRECAST_COMMANDS_H
