#ifndef PRECAST_COMPILER_IMPORT_VARIANTS_H
#define PRECAST_COMPILER_IMPORT_VARIANTS_H

#include "compiler/import/Import.h"

namespace mlir::precast {

StringRef getMethodName(const ModelFile &file);

/// Appends to `module` the functions for `file`, which is one of `models`, and
/// to `usedDims` each key of `models.dims` that it has.
LogicalResult importVariants(const ModelOptions &models, const ModelFile &file,
                             const ImportOptions &common, ModuleOp module,
                             std::set<std::string> &usedDims);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_IMPORT_VARIANTS_H
