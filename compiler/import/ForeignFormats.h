#ifndef PRECAST_COMPILER_IMPORT_FOREIGNFORMATS_H
#define PRECAST_COMPILER_IMPORT_FOREIGNFORMATS_H

#include "llvm/ADT/StringRef.h"

namespace mlir::precast {

/// For a file that is often mistaken for a model: what it is, and what to do.
/// Otherwise empty.
llvm::StringRef describeForeignFormat(llvm::StringRef bytes);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_IMPORT_FOREIGNFORMATS_H
