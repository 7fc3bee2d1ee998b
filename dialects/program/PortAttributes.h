// What may further describe a scalar port.

#ifndef PRECAST_DIALECTS_PROGRAM_PORTATTRIBUTES_H
#define PRECAST_DIALECTS_PROGRAM_PORTATTRIBUTES_H

#include "llvm/ADT/StringRef.h"

namespace mlir::precast::program {

/// On a `scalar_input`: its only value, as an i64 of a register's bits.
constexpr llvm::StringLiteral kFixedAttrName = "fixed";
/// On an int `scalar_input`: its least and greatest values, as an array.
constexpr llvm::StringLiteral kRangeAttrName = "range";
/// On a `scalar_output`, which can be declared only once it has been computed:
/// its place among the outputs.
constexpr llvm::StringLiteral kPositionAttrName = "position";

} // namespace mlir::precast::program

#endif // PRECAST_DIALECTS_PROGRAM_PORTATTRIBUTES_H
