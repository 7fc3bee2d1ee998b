#ifndef PRECAST_COMPILER_SUPPORT_COLORS_H
#define PRECAST_COMPILER_SUPPORT_COLORS_H

#include "llvm/Support/raw_ostream.h"

#include <cstdlib>

namespace mlir::precast {

/// In colour on a terminal, unless NO_COLOR is set.
inline void printSeverity(llvm::raw_ostream &stream, llvm::StringRef label,
                          llvm::raw_ostream::Colors color) {
  stream.enable_colors(stream.has_colors() &&
                       llvm::StringRef(std::getenv("NO_COLOR")).empty());
  stream.changeColor(color, /*Bold=*/true) << label;
  stream.resetColor();
}

} // namespace mlir::precast

#endif // PRECAST_COMPILER_SUPPORT_COLORS_H
