#ifndef PRECAST_COMPILER_BACKENDS_QNN_OPTIONS_H
#define PRECAST_COMPILER_BACKENDS_QNN_OPTIONS_H

#include "compiler/backends/qnn/Soc.h"
#include "dialects/graph/GraphOps.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::precast::qnn {

/// What the user asked of this backend.
struct Options {
  /// Reports a fault at `loc`.
  static FailureOr<Options> parse(graph::BackendAttr choice, Location loc);
  /// Those in a module's `graph.backends`, or else the defaults.
  static FailureOr<Options> get(ModuleOp module);

  /// As `Fleet::parse` took it, and what it gave.
  std::string socList;
  Fleet fleet;

  /// Whether Qualcomm's compiler is to build contexts. The rest are for it.
  bool buildsContexts = false;
  std::string libraries;
  /// Zero for all that each SoC has.
  uint32_t vtcmMb = 0;
  uint32_t finalizationLevel = 0;
};

} // namespace mlir::precast::qnn

#endif // PRECAST_COMPILER_BACKENDS_QNN_OPTIONS_H
