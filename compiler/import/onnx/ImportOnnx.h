#ifndef PRECAST_COMPILER_IMPORT_ONNX_IMPORTONNX_H
#define PRECAST_COMPILER_IMPORT_ONNX_IMPORTONNX_H

#include "compiler/import/Import.h"
#include "compiler/import/MappedFile.h"

namespace mlir::precast::onnx {

/// A module with the model as `@forward`, or null after an error. External data
/// is looked for beside `path`.
OwningOpRef<ModuleOp> importOnnx(StringRef path, const MappedFile &file,
                                 const ImportOptions &options,
                                 MLIRContext *context);

} // namespace mlir::precast::onnx

#endif // PRECAST_COMPILER_IMPORT_ONNX_IMPORTONNX_H
