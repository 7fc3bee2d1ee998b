#ifndef PRECAST_COMPILER_IMPORT_TORCH_FORMULA_H
#define PRECAST_COMPILER_IMPORT_TORCH_FORMULA_H

#include "dialects/graph/Extent.h"

namespace mlir::precast::torch {

using MaybeInt = std::optional<int64_t>;
using MaybeExtent = std::optional<graph::Extent>;

/// Evaluates a formula over sizes, in either notation that an archive has:
///
///     FloorDiv(Symbol('s7', integer=True), Integer(2))     SymPy's
///     L['x'].size()[0] // 2 == L['pair'][1]                Python's, in guards
///
/// `lookup` is asked for "s7", "x:0" and "pair_1". A truth is 0 or 1. The
/// result is nothing if a name, a function or the syntax is unknown, or on
/// overflow.
MaybeExtent evaluateFormula(StringRef text,
                            function_ref<MaybeExtent(StringRef)> lookup);

} // namespace mlir::precast::torch

#endif // PRECAST_COMPILER_IMPORT_TORCH_FORMULA_H
