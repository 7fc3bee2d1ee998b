#ifndef PRECAST_COMPILER_IMPORT_TORCH_IMPORTTORCH_H
#define PRECAST_COMPILER_IMPORT_TORCH_IMPORTTORCH_H

#include "compiler/import/Import.h"
#include "compiler/import/MappedFile.h"

namespace mlir::precast::torch {

/// Reads what `torch.export.save` wrote. Nothing in it is ever unpickled.
OwningOpRef<ModuleOp> importTorch(StringRef path, const MappedFile &file,
                                  const ImportOptions &options,
                                  MLIRContext *context);

} // namespace mlir::precast::torch

#endif // PRECAST_COMPILER_IMPORT_TORCH_IMPORTTORCH_H
