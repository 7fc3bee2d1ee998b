// A recipe on disk: JSON for what a user may edit, and an .npz beside it for
// the arrays. docs/encodings.md has the format.

#ifndef PRECAST_COMPILER_QUANTIZE_RECIPEFILE_H
#define PRECAST_COMPILER_QUANTIZE_RECIPEFILE_H

#include "compiler/quantize/Recipe.h"

namespace mlir::precast {

/// The .npz that goes with the JSON at `path`.
std::string getRecipeArraysPath(StringRef path);

LogicalResult saveRecipe(const Recipe &recipe, ModuleOp module,
                         const std::string &path);

/// Refuses the files of another model, or of other weights.
FailureOr<Recipe> loadRecipe(ModuleOp module, const std::string &path);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_QUANTIZE_RECIPEFILE_H
