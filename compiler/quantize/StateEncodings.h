// A state has one encoding, so that a value is not rounded anew on each call.

#ifndef PRECAST_COMPILER_QUANTIZE_STATEENCODINGS_H
#define PRECAST_COMPILER_QUANTIZE_STATEENCODINGS_H

#include "compiler/quantize/Recipe.h"

namespace mlir::precast {

/// Gives the tensors that enter and leave a state, in every method, one range
/// that covers them all.
void unifyStateRanges(ModuleOp module, const NodeNames &names, Recipe &recipe);

/// Stores each state as integers, if every method writes it in one encoding.
void narrowStates(ModuleOp module);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_QUANTIZE_STATEENCODINGS_H
