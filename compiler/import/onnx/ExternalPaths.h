#ifndef PRECAST_COMPILER_IMPORT_ONNX_EXTERNALPATHS_H
#define PRECAST_COMPILER_IMPORT_ONNX_EXTERNALPATHS_H

#include "compiler/import/MappedFile.h"

namespace mlir::precast::onnx {

/// The path of a model's external data, which need not exist. A model must not
/// get other files copied into its weights, so one that leaves its folder, by
/// spelling or by a link, is refused.
FailureOr<std::string> locateExternalData(StringRef modelPath,
                                          StringRef location,
                                          ErrorEmitter emitError);

} // namespace mlir::precast::onnx

#endif // PRECAST_COMPILER_IMPORT_ONNX_EXTERNALPATHS_H
