#ifndef PRECAST_COMPILER_IMPORT_MODELS_H
#define PRECAST_COMPILER_IMPORT_MODELS_H

#include "compiler/import/Import.h"
#include "compiler/import/ModelOptions.h"

namespace mlir::precast {

/// Whether the models are all of a program's, so that they must have both sides
/// of each state pair.
enum class Coverage : uint8_t { WholeProgram, SomeMethods };

/// Imports each model as a method, once for each of its variants, and joins
/// their states. `common` has the options that are not in `models`. Null after
/// one error has been reported.
OwningOpRef<ModuleOp> importModels(const ModelOptions &models,
                                   const ImportOptions &common,
                                   Coverage coverage, MLIRContext *context);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_IMPORT_MODELS_H
