#ifndef PRECAST_COMPILER_EXPORT_EXPORTAIMET_H
#define PRECAST_COMPILER_EXPORT_EXPORTAIMET_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::precast {

/// Where the encodings of the ONNX model at `path` go.
std::string getAimetEncodingsPath(StringRef path);

/// Writes a float ONNX model, and AIMET's encodings for it. `module` has one
/// method, which `addMethod` takes and changes.
LogicalResult exportAimet(ModuleOp module, const std::string &path);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_EXPORT_EXPORTAIMET_H
