#ifndef PRECAST_COMPILER_BACKENDS_QNN_SOC_H
#define PRECAST_COMPILER_BACKENDS_QNN_SOC_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::precast::qnn {

/// What the NPU of one Snapdragon can do.
struct Soc {
  StringRef name;
  /// The version of its HTP.
  StringRef architecture;
  /// Whether it takes float ops, which it computes in fp16.
  bool hasFloat16;
  bool has16BitWeights;
};

/// An empty name is the default SoC. Reports an unknown one and returns null.
const Soc *findSoc(StringRef name, Location loc);

/// The SoC that a module's `graph.backends` names, or else the default one.
const Soc *getSoc(ModuleOp module);

} // namespace mlir::precast::qnn

#endif // PRECAST_COMPILER_BACKENDS_QNN_SOC_H
