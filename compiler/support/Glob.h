#ifndef PRECAST_COMPILER_SUPPORT_GLOB_H
#define PRECAST_COMPILER_SUPPORT_GLOB_H

#include "llvm/ADT/StringRef.h"

namespace mlir::precast {

/// `*` stands for any text, and `?` for any character. It is not
/// llvm::GlobPattern, since brackets and backslashes are common in names.
bool matchesGlob(llvm::StringRef pattern, llvm::StringRef name);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_SUPPORT_GLOB_H
