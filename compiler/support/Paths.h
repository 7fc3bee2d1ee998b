#ifndef PRECAST_COMPILER_SUPPORT_PATHS_H
#define PRECAST_COMPILER_SUPPORT_PATHS_H

#include "llvm/Support/Path.h"

namespace mlir::precast {

/// Never empty, so that it can be opened.
inline llvm::StringRef getFolderOf(llvm::StringRef file) {
  return llvm::sys::path::has_parent_path(file)
             ? llvm::sys::path::parent_path(file)
             : ".";
}

} // namespace mlir::precast

#endif // PRECAST_COMPILER_SUPPORT_PATHS_H
