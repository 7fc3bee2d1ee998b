// The layers of a recipe, as the arrays of an .npz.

#ifndef PRECAST_COMPILER_QUANTIZE_RECIPEARRAYS_H
#define PRECAST_COMPILER_QUANTIZE_RECIPEARRAYS_H

#include "compiler/quantize/Recipe.h"

namespace mlir::precast {

/// Gives a hash of the arrays, which is also written among them.
FailureOr<uint64_t> saveLayers(const Recipe &recipe, const NodeNames &names,
                               const std::string &path, Location loc);

/// Whether `saveLayers` wrote this file.
bool holdsSavedLayers(const std::string &path);

/// `id` is what `saveLayers` gave.
LogicalResult loadLayers(Recipe &recipe, const NodeNames &names,
                         const std::string &path, uint64_t id, Location loc);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_QUANTIZE_RECIPEARRAYS_H
